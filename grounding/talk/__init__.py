"""Words in and out: vocabulary, phrases, the terminal and speech."""

"""Finding objects in the eye's picture, and telling where and what they are."""

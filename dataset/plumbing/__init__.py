"""What every package needs: errors, the console, safe writes and resumable jobs."""

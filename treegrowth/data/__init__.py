"""Read, clean and download measurements."""

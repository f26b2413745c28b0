"""What a posterior says, and whether to believe it."""

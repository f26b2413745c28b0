"""What may explain growth: traits of trees, and the weather of years. Both become terms of one kind."""

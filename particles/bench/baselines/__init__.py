"""What a programmer would write in place of this product, to be timed beside it."""

"""Tags and titles as people write them."""

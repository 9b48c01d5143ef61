"""What a request may carry, over any interface, and how it is refused."""

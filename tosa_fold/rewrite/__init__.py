"""How rules are declared, and the driver that applies them."""

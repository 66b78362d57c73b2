"""Facts about a program that rules ask for. An analysis changes nothing."""

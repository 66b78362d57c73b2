"""Facts about a program that rules and `--check` ask for. An analysis changes nothing."""

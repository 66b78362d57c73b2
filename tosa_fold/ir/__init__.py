"""The one form of a program that everything works on."""

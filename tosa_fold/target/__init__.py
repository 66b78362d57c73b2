"""What TOSA's profiles and levels allow."""

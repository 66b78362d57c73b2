"""The Ethos-U targets: a search for the form of a model that Arm's compiler, Vela, rates best."""

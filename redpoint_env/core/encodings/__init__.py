"""What a learner is shown and paid: the planes, the features, the menu and the rewards."""

"""`predict`: new links, from those stored or from the fitted model."""

"""From what curators say is high or low, in HPO and dIEM, to signed links and markers."""

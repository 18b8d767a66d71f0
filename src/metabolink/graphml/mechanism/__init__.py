"""What a blocked enzyme or transporter does to metabolites, by the network of reactions."""

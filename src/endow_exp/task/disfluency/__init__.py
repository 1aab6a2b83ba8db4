"""The disfluency probe: gold labels from dependency trees, and model outputs matched against them."""

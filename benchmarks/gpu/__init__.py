"""ASR and a 7B model on one GPU. Weights are untrained, since time depends only on their shapes."""

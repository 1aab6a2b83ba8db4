# No cleaning: only the uncleaned curve.
{}

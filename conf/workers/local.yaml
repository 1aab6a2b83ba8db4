# Each job computes in its own process.
{}

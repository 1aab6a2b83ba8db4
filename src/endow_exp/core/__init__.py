"""Values and utilities that every other package uses: datasets, audio, generation, errors, hashing and files."""

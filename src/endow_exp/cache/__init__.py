"""The content-addressed result cache: its store, codecs and key locks, and the cost ledger."""

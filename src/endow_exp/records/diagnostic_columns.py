"""The optional columns of diagnostics.jsonl. A prefix is followed by an entity class."""

CPWER = "cpwer"
ENTITY_ERROR_RATE_PREFIX = "entity_error_rate/"
ENTITY_COUNT_PREFIX = "entity_count/"

"""Charts of systems and their verdicts, as plain values that both the report and the figure files draw."""

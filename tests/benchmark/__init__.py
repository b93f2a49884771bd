"""Time anova-report beside its peers, and check that the answers agree."""

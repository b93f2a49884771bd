"""All but the main report: audits, several outcomes, the index of groups, and listings."""

"""The birthweight study, which ships in the package for `anova-report demo`."""

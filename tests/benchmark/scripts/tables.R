# The three tables by lm and car: tables.R SCRIPTS DATA FORMULA

given <- commandArgs(trailingOnly = TRUE)
source(file.path(given[1], "answers.R"))

fit <- lm(as.formula(given[3]), read_data(given[2]))
print_answers(answers(fit, three_tables(fit)))

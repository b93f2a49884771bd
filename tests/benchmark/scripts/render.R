# R Markdown reports, one or one a group, in one process: render.R SCRIPTS DATA FORMULA [BY]

given <- commandArgs(trailingOnly = TRUE)
source(file.path(given[1], "answers.R"))
# rmarkdown writes its intermediate files beside the source.
invisible(file.copy(file.path(given[1], "report.Rmd"), ".", overwrite = TRUE))

report <- function(rows, name, prefix) {
  fit <- lm(as.formula(given[3]), rows)
  tables <- three_tables(fit)
  rmarkdown::render("report.Rmd", output_file = paste0("r-", name, ".html"), quiet = TRUE)
  answers(fit, tables, prefix)
}

data <- read_data(given[2])
if (is.na(given[4])) {
  print_answers(report(data, "report", ""))
} else {
  groups <- split(data, by = given[4])
  print_answers(do.call(c, unname(Map(report, groups, names(groups), paste0(names(groups), "/")))))
}

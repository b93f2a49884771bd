# What the R peers share: the three tables, and their numbers under our keys.

options(contrasts = c("contr.sum", "contr.poly"))

three_tables <- function(fit) {
  list(type1 = anova(fit), type2 = car::Anova(fit, type = 2), type3 = car::Anova(fit, type = 3))
}

answers <- function(fit, tables, prefix = "") {
  terms <- attr(terms(fit), "term.labels")
  found <- list(rows = nobs(fit), ss_residual = deviance(fit))
  for (type in names(tables)) {
    found[paste0(type, "/", terms)] <- tables[[type]][terms, "Sum Sq"]
  }
  setNames(found, paste0(prefix, names(found)))
}

print_answers <- function(found) cat(jsonlite::toJSON(found, auto_unbox = TRUE, digits = NA))

read_data <- function(path) {
  # By default fread takes only half of the cores.
  data.table::setDTthreads(0)
  data.table::fread(path, stringsAsFactors = TRUE)
}

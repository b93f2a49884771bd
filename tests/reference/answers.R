# Simulates study.csv and stores R's answers for it in answers.json.
# Run from this folder: Rscript answers.R
# Debian: r-cran-car r-cran-emmeans r-cran-effectsize r-cran-sandwich r-cran-jsonlite
suppressMessages({
  library(car)
  library(emmeans)
  library(sandwich)
  library(splines)
})

simulate <- function(n = 90) {
  set.seed(20)
  g <- sample(c("a", "b", "c"), n, TRUE, c(0.45, 0.3, 0.25))
  h <- ifelse(runif(n) < ifelse(g == "a", 0.35, 0.6), "u", "v")
  k <- sample(c("p", "q"), n, TRUE)
  x <- round(rnorm(n, 10, 2) + (g == "b"), 2)
  z <- round(exp(rnorm(n, 1, 0.3)) + 0.3 * x, 2)
  site <- sample(sprintf("s%02d", 1:15), n, TRUE)
  noise <- rnorm(n, 0, 0.2 * x) + rnorm(15)[factor(site)]
  e <- sample(c("l", "m", "n"), n, TRUE)
  data.frame(
    y = round(8 + 0.7 * x - z + 2 * (g == "c") + (h == "v") * (1 + (g == "b")) + noise, 3),
    x, z, v = round(rnorm(n), 2), total = x + z, g, h, k, site,
    e = ifelse(g == "c" & e == "n", "l", e), # leaves one cell of g by e empty
    pen = paste0(g, sample(1:3, n, TRUE)), # nested in g, with labels of its own
    region = ifelse(g == "c", "south", "north"), # determined by g
    dose = sample(c(1, 2, 4, 10), n, TRUE),
    given = ifelse(g == "a", 0, round(x / 3, 1)), # zero throughout one group
    gappy = replace(round(rnorm(n, 5), 2), sample(n, 8), NA),
    w = replace(round(runif(n, 0.2, 3), 2), c(5, 50), 0)
  )
}
write.csv(simulate(), "study.csv", row.names = FALSE, quote = FALSE, na = "")
study <- read.csv("study.csv", stringsAsFactors = TRUE)

center <- function(x) x - mean(x)
C <- factor

# The rows are chosen first, so that centres and knots come from the rows used.
fit <- function(case, contrast = "contr.treatment", change = identity) {
  formula <- as.formula(case$formula)
  rows <- study[complete.cases(study[all.vars(formula)]), ]
  if (!is.null(case$weights)) rows <- rows[rows$w > 0, ] else rows$w <- 1
  rows <- change(rows)
  environment(formula) <- environment()
  old <- options(contrasts = c(contrast, "contr.poly"))
  on.exit(options(old))
  lm(formula, rows, weights = w)
}

covariance <- function(case, model) {
  if (!is.null(case$cluster)) {
    return(vcovCL(model, study[rownames(model$model), case$cluster], type = "HC1"))
  }
  if (is.null(case$robust)) vcov(model, complete = FALSE) else vcovHC(model, toupper(case$robust))
}

error_df <- function(case, model) {
  if (is.null(case$cluster)) model$df.residual else nlevels(study[[case$cluster]]) - 1
}

is_robust <- function(case) !is.null(c(case$robust, case$cluster))

tests <- function(table, df) {
  table <- table[!rownames(table) %in% c("(Intercept)", "Residuals"), ]
  f <- if (is.null(table[["F value"]])) table[["F"]] else table[["F value"]]
  rows <- data.frame(term = rownames(table), df = table$Df, f_value = f)
  rows$p_value <- pf(f, table$Df, df, lower.tail = FALSE)
  rows$sum_sq <- table[["Sum Sq"]]
  rows
}

partial <- function(case, type) {
  model <- fit(case, "contr.sum")
  table <- if (is_robust(case)) {
    Anova(model, type = type, vcov. = covariance(case, model))
  } else {
    Anova(model, type = type)
  }
  tests(table, error_df(case, model))
}

coefficient_table <- function(case, model) {
  errors <- sqrt(diag(covariance(case, model)))[names(coef(model))]
  margin <- qt(0.975, error_df(case, model)) * errors
  data.frame(
    name = names(coef(model)), estimate = coef(model), std_error = errors,
    low = coef(model) - margin, row.names = NULL
  )
}

standardise <- function(rows) {
  for (name in c("y", "x", "z", "v")) {
    deviations <- rows[[name]] - weighted.mean(rows[[name]], rows$w)
    variance <- weighted.mean(deviations^2, rows$w) * nrow(rows) / (nrow(rows) - 1)
    rows[[name]] <- deviations / sqrt(variance)
  }
  rows
}

estimates <- function(grid) {
  table <- summary(grid, infer = TRUE)
  first <- which(names(table) == "SE") - 1
  data.frame(
    name = do.call(paste, table[seq_len(first - 1)]), estimate = table[[first]],
    std_error = table$SE, low = table$lower.CL, p_value = table$p.value
  )
}

grid_of <- function(case, model, make, ...) {
  errors <- covariance(case, model)
  # From a stored model frame, emmeans 1.8.4 counts rows where it should add their weights.
  model$model <- NULL
  make(model, ..., vcov. = errors, df = error_df(case, model))
}

means <- function(case, model) {
  sapply(c("proportional", "equal"), simplify = FALSE, function(weights) {
    grid <- grid_of(case, model, emmeans, case$means, weights = weights)
    list(means = estimates(grid), pairs = estimates(pairs(grid, reverse = TRUE)))
  })
}

sizes <- function(model) {
  table <- Anova(model)
  eta <- effectsize::eta_squared(table, ci = 0.9, alternative = "two.sided")
  data.frame(
    partial_eta_squared = eta$Eta2_partial, partial_low = eta$CI_low, partial_high = eta$CI_high
  )
}

answer <- function(formula, ..., without = NULL) {
  case <- list(formula = formula, ...)
  model <- fit(case)
  wanted <- function(part) !part %in% without
  plain <- !is_robust(case)
  inflation <- function(table) unname(if (is.matrix(table)) table[, 1] else table)
  answers <- list(
    rows = nobs(model), aic = AIC(model), ss_residual = deviance(model),
    df_residual = model$df.residual,
    type1 = if (plain && wanted("type1")) tests(anova(model), model$df.residual),
    type2 = if (wanted("type2")) partial(case, 2),
    type3 = if (wanted("type3")) partial(case, 3),
    coefficients = if (wanted("coefficients")) coefficient_table(case, model),
    standardised = if (isTRUE(case$standardised)) {
      coefficient_table(case, fit(case, change = standardise))[-1, ]
    },
    gvif = if (isTRUE(case$sizes)) inflation(vif(model)),
    effect_sizes = if (isTRUE(case$sizes)) sizes(model),
    influence = if (isTRUE(case$sizes)) {
      data.frame(
        line = as.integer(rownames(model$model)) + 1, residual = resid(model),
        studentised = rstudent(model), leverage = hatvalues(model),
        cooks_distance = cooks.distance(model), row.names = NULL
      )
    },
    means = if (!is.null(case$means)) means(case, model),
    slopes = if (!is.null(case$slopes)) {
      estimates(grid_of(case, model, emtrends, case$slopes, var = "x"))
    },
    cells = if (!is.null(case$cells)) estimates(grid_of(case, model, emmeans, case$cells))
  )
  options <- case[intersect(names(case), c("weights", "robust", "cluster"))]
  c(list(formula = formula, options = options, factor = case$means), Filter(length, answers))
}

# car has no Type III for a model with aliased columns.
aliased <- "type3"
# car tests the terms of a model without a constant against models that gain one.
implied <- c("type1", "type2", "type3")
cases <- list(
  answer("y ~ x"),
  answer("y ~ g", means = "g"),
  answer("y ~ x + z + v", sizes = TRUE, standardised = TRUE),
  answer("y ~ x + g + z + h", sizes = TRUE, standardised = TRUE, means = "g"),
  answer("y ~ x + g + z + h", weights = "w", sizes = TRUE, standardised = TRUE, means = "g"),
  answer("y ~ g * h", sizes = TRUE, means = "g", cells = c("g", "h")),
  answer("y ~ g * h + x", weights = "w", sizes = TRUE, means = "h", cells = c("g", "h")),
  answer("y ~ g * h * k", means = "g"),
  answer("y ~ g * h + g * k", means = "g"),
  answer("y ~ g * x + z", sizes = TRUE, standardised = TRUE, means = "g", slopes = "g"),
  answer("y ~ g * x + h", weights = "w", means = "g", slopes = "g"),
  answer("y ~ x * z * v", sizes = TRUE, standardised = TRUE),
  answer("y ~ g * h * x", means = "g", slopes = c("g", "h")),
  answer("y ~ g * x * z"),
  answer("y ~ h * k * x * v", weights = "w"),
  answer("y ~ (x + g + h + z)^2", means = "g"),
  answer("y ~ (g + h + k)^2", weights = "w"),
  answer("y ~ g / h", means = "g"),
  answer("y ~ g / x", slopes = "g"),
  answer("y ~ g / (h * x)"),
  answer("y ~ g / h / k"),
  answer("y ~ g / pen + x", without = c(aliased, "coefficients"), means = "g"),
  answer("y ~ g + pen", without = aliased),
  answer("y ~ g * e + x", without = aliased, means = "g", cells = c("g", "e")),
  answer("y ~ g * e + x", weights = "w", without = aliased, means = "e"),
  answer("y ~ g * e * h", without = aliased),
  answer("y ~ x + z + total + g", without = aliased, means = "g"),
  answer("y ~ total + g * x + z", without = aliased),
  answer("y ~ region + g + x", without = aliased),
  answer("y ~ g + region * x", without = aliased),
  answer("y ~ dose + C(dose) + x", without = aliased),
  answer("y ~ C(dose) * h"),
  answer("y ~ 0 + x + z"),
  answer("y ~ x * z - 1", weights = "w"),
  answer("y ~ 0 + x:g"),
  answer("y ~ 0 + g + x", without = implied, means = "g"),
  answer("y ~ 0 + x + g * h", without = implied),
  answer("y ~ 0 + g * x", without = implied, slopes = "g"),
  answer("y ~ 0 + g:h", without = implied),
  answer("y ~ x:z"),
  answer("y ~ x + x:z"),
  answer("y ~ x:g + z"),
  answer("y ~ x + x:g"),
  answer("y ~ g:given + z", without = aliased),
  answer("y ~ g * given", without = aliased),
  answer("y ~ g:h + x", without = aliased),
  answer("y ~ g + x:h"),
  answer("y ~ x + z + v + x:z:v"),
  answer("y ~ g + h + g:h:x"),
  answer("y ~ gappy + x + g", sizes = TRUE),
  answer("y ~ center(x) * scale(z) + gappy", weights = "w"),
  answer("y ~ poly(x, 3) + gappy + g", sizes = TRUE),
  answer("y ~ poly(x, 2) * h"),
  answer("y ~ poly(x, 2, raw = TRUE) * h"),
  answer("y ~ bs(x, df = 5) + gappy", weights = "w"),
  answer("y ~ h * bs(z, df = 3, degree = 2)"),
  answer("log(y) ~ log2(x) * g + sqrt(z) + I(x^2) + exp(v/2) + abs(v)"),
  answer("y ~ (x + I(x^2)) * g"),
  answer("I(y/x) ~ I(x * z) + log10(z)")
)
for (errors in list(
  list(robust = "hc0"), list(robust = "hc1", weights = "w"), list(robust = "hc2"),
  list(robust = "hc3"), list(robust = "hc3", weights = "w"),
  list(cluster = "site"), list(cluster = "site", weights = "w")
)) {
  cases <- c(cases, list(
    do.call(answer, c("y ~ x + z + g", errors, means = "g", standardised = TRUE)),
    do.call(answer, c("y ~ g * h + g * x", errors, means = "g", slopes = "g"))
  ))
}
cases <- c(cases, list(
  answer("y ~ 0 + x * z", robust = "hc3"),
  answer("y ~ x * z * h", cluster = "site"),
  answer("y ~ g / h + gappy", cluster = "site")
))

steps <- lapply(c("y ~ 1", "y ~ x + z", "y ~ x + z + g + h", "y ~ x + z + g * h"), lm, study)
blocks <- list(
  r_squared = sapply(steps[-1], function(model) summary(model)$r.squared),
  own = sapply(2:4, function(i) anova(steps[[i - 1]], steps[[i]])$F[2]),
  full = do.call(anova, steps)$F[-1]
)

algebra <- sapply(simplify = FALSE, c(
  "a * b * c", "a:b + c + a", "(a + b + c + d)^2", "(a + b + c + d)^3 - a:b", "a / b / c",
  "(a + b) / c", "a / (b + c)", "a / (b * c)", "a * b / c", "a / b * c", "(a + b) * (c + d)",
  "(a + b):(c + d)", "a + a + a:a", "a * b - a", "-a + a + b", "a + b - (b - a)", "a - 1",
  "-1 + a", "0 + a + 1", "a - 0", "a + b - 1 + 1", "(a * b + c)^2", "a:b + b:a", "a * b:c",
  "a + (b + c)^2:d", "(a + b)^2 * c", "a + (b - 1)", ". - b", ".^2", "a * .", "(a + b + c)^9"
), function(right) {
  columns <- data.frame(y = 0, a = 0, b = 0, c = 0, d = 0)
  expanded <- terms(as.formula(paste("y ~", right)), data = columns)
  list(terms = I(labels(expanded)), intercept = attr(expanded, "intercept") == 1)
})

as_line <- function(value) {
  jsonlite::toJSON(value, digits = I(12), auto_unbox = TRUE, na = "null", null = "null")
}
writeLines(c(
  '{"cases": [', paste(sapply(cases, as_line), collapse = ",\n"), "],",
  paste0('"blocks": ', as_line(blocks), ","), paste0('"algebra": ', as_line(algebra), "}")
), "answers.json")

# Writes dunnett.csv and dunnett.json: groups that lie far apart on two covariates, so that no one
# factor gives the correlations of their adjusted means. Run it in this folder: Rscript dunnett.R
library(emmeans)
set.seed(4)
d <- data.frame(g = rep(letters[1:7], each = 8))
d$u <- round(rep(c(0, 3, 3, 3, 0, 0, 0), each = 8) + rnorm(56, 0, 0.6), 2)
d$v <- round(rep(c(0, 0, 0, 0, 3, 3, 3), each = 8) + rnorm(56, 0, 0.6), 2)
d$y <- round(d$u - d$v + rep(c(0, 1, 2, 2.6, -1.2, 1.9, 3), each = 8) + rnorm(56), 2)
write.csv(d, "dunnett.csv", row.names = FALSE, quote = FALSE)

gaps <- contrast(emmeans(lm(y ~ g + u + v, d), "g"), "trt.vs.ctrl")
s <- summary(gaps, adjust = "mvt")
# emmeans' own integral has three digits, so it is taken again with more.
chance <- function(t) {
  limits <- rep(abs(t), nrow(s))
  1 - mvtnorm::pmvt(-limits, limits, df = s$df[1], corr = cov2cor(vcov(gaps)), abseps = 1e-6, maxpts = 1e6)
}
critical <- uniroot(function(t) chance(t) - 0.05, c(2, 3), tol = 1e-5)$root
answers <- data.frame(emmeans = s$p.value, p_value = sapply(s$t.ratio, chance), low = s$estimate - critical * s$SE)
jsonlite::write_json(answers, "dunnett.json", digits = 7, pretty = TRUE)

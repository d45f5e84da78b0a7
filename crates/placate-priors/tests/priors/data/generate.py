"""Writes normal.csv and traditional.csv beside this file, from mpmath at 60 digits."""

from pathlib import Path

from mpmath import beta, betainc, erf, erfc, exp, gamma, gammainc, inf, log, mp, mpf, ncdf, npdf, nstr, sqrt

mp.dps = 60


def half_t(df, s):
    return lambda x: (
        2 * (1 + (x / s) ** 2 / df) ** (-mpf(df + 1) / 2) / (s * sqrt(df) * beta(0.5, df / 2)),
        betainc(0.5, df / 2, 0, x**2 / (x**2 + df * s**2), True),
        betainc(df / 2, 0.5, 0, df * s**2 / (x**2 + df * s**2), True),
    )


def gamma_law(a, r):
    a, r = mpf(a), mpf(r)
    return lambda x: (
        r**a * x ** (a - 1) * exp(-r * x) / gamma(a),
        gammainc(a, 0, r * x, regularized=True),
        gammainc(a, r * x, inf, regularized=True),
    )


def on_precision(law):
    return lambda sd: (law(sd**-2)[0] * 2 / sd**3, law(sd**-2)[2], law(sd**-2)[1])


def stretched_beta(a, b):
    return lambda x: (
        ((1 + x) / 2) ** (a - 1) * ((1 - x) / 2) ** (b - 1) / beta(a, b) / 2,
        betainc(a, b, 0, (1 + x) / 2, True),
        betainc(b, a, 0, (1 - x) / 2, True),
    )


def lognormal(x):
    z = (log(x) + 1) / 0.5
    return npdf(z) / (0.5 * x), ncdf(z), ncdf(-z)


# Each law gives its density, and its mass below and above.
WIDE = [1e-12, 0.01, 0.7, 3, 500]
LAWS = [
    ("sd ~ half_normal(2)", lambda x: (npdf(x / 2), erf(x / sqrt(8)), erfc(x / sqrt(8))), WIDE),
    ("sd ~ half_cauchy(2)", half_t(1, 2), [*WIDE, 1e100]),
    ("sd ~ half_t(3, 2)", half_t(3, 2), [*WIDE, 1e200]),
    ("sd ~ exponential(3)", gamma_law(1, 3), WIDE),
    ("sd ~ lognormal(-1, 0.5)", lognormal, WIDE),
    ("sd ~ gamma(2.5, 4)", gamma_law(2.5, 4), WIDE),
    ("sd ~ gamma(5000, 5000)", gamma_law(5000, 5000), [0.5, 0.99, 1, 1.02, 3]),
    ("variance ~ gamma(0.5, 0.5)", lambda x: (2 * npdf(x), erf(x / sqrt(2)), erfc(x / sqrt(2))), WIDE),
    ("precision ~ gamma(1, 5e-5)", on_precision(gamma_law(1, 5e-5)), [1e-4, 0.002, 0.01, 1, 500]),
    ("precision ~ gamma(0.001, 0.001)", on_precision(gamma_law(0.001, 0.001)), [1e-3, 0.03, 1, 1e100]),
    ("rho ~ beta(0.5, 3)", stretched_beta(0.5, 3), [-0.999999, -0.5, 0.1, 0.999999]),
    ("rho ~ beta(200, 30)", stretched_beta(200, 30), [-0.999, 0, 0.7, 0.75, 0.999]),
]


def z_score(below, above):
    ln_p = log(min(below, above))
    z = mp.findroot(lambda z: log(ncdf(z)) - ln_p, -sqrt(-2 * ln_p))
    return z if below < above else -z


def write(name, header, rows):
    lines = [header] + [";".join(c if isinstance(c, str) else nstr(mpf(c), 17) for c in row) for row in rows]
    (Path(__file__).parent / name).write_text("\n".join(lines) + "\n")


values = [(text, x, law(mpf(x))) for text, law, xs in LAWS for x in xs]
write(
    "traditional.csv",
    "statement;x;logpdf;z",
    [(text, x, log(v[0]), z_score(*v[1:])) for text, x, v in values],
)
ZS = [-1e5, -500, -38, -36.7, -30.1, -29.9, -12.3, -6.7, -6.6, -4.3, -2, -1.45, -1.43, -0.3, 0.2, 1, 3, 9]
write("normal.csv", "z;cdf;logcdf", [(z, ncdf(z), log(ncdf(z))) for z in ZS])

import pytest

from histprob_desktop.beliefs.suffix_lints import parse_checked
from histprob_desktop.language.range_parser import read_range
from histprob_desktop.problems import UserError

READINGS = {
    "39-42": ["uniform(39, 42)", "lognormal(p5=39, p95=42)", "(39 - 42)"],
    "39 - 42 # litres": ["uniform(39, 42) # litres"],
    "40–100": ["uniform(40, 100)"],
    "40 to 100M": ["uniform(40M, 100M)", "lognormal(p5=40M, p95=100M)"],
    "500-2k": ["uniform(500, 2k)"],
    "10 - 20%": ["uniform(10%, 20%)", "beta(p5=10%, p95=20%)"],
    "3,5-4,5": ["uniform(3.5, 4.5)"],
    "-5 to 5": ["uniform(-5, 5)", "normal(p5=-5, p95=5)"],
    "between 4 and 6": ["uniform(4, 6)"],
    "812-14": ["uniform(812, 814)"],
    "42-39": ["uniform(39, 42)", "(42 - 39)"],
    "31 BC - AD 14": ["uniform(31 BCE, 14 CE)", "normal(p5=31 BCE, p95=14 CE)"],
    "100-50 BCE": ["uniform(100 BCE, 50 BCE)"],
    "100 - 50 BCE": ["uniform(100 BCE, 50 BCE)"],
    "AD 117-38": ["uniform(117 CE, 138 CE)"],
    "AD 117 - 38": ["uniform(117 CE, 138 CE)", "(117 CE - 38)"],
    "150/151 AD": ["uniform(150 CE, 151 CE)"],
    "340/39 BC": ["uniform(340 BCE, 339 BCE)"],
    "year > 100-50 BCE": ["year > uniform(100 BCE, 50 BCE)"],
    "x * (40 to 50)": ["x * (uniform(40, 50))"],
    "40-65-100": ["pert(40, 65, 100)"],
    "1850-03-12": ["(1850-03-12)"],
    "40 ± 5": ["normal(40, 5)"],
    "1,500": ["1500", "1.5"],
    "1,500 * x": ["1500 * x", "1.5 * x"],
    "max(x, 1,500)": ["max(x, 1500)", "max(x, 1.5)", "max(x, 1, 500)"],
    "pert(5, 10, 20,000)": ["pert(5, 10, 20000)"],
    "uniform(1,000,2,000)": ["uniform(1000,2000)"],
    "pert(1,5, 2,5, 3,5)": ["pert(1.5, 2.5, 3.5)"],
    "x * 1,000,000": ["x * 1000000"],
    "normal(mean=1,500, sd=2)": ["normal(mean=1500, sd=2)"],
    "pert(40, 65, 100M)": ["pert(40M, 65M, 100M)", "pert(40, 65, 100000000)"],
    "pert(0, 5, 10 million)": ["pert(0, 5M, 10 million)"],
    "uniform(10, 20%)": ["uniform(10%, 20%)"],
    "uniform(100, 50 BCE)": ["uniform(100 BCE, 50 BCE)"],
    "2 * lognormal(p5=40, p95=90k)": ["2 * lognormal(p5=40k, p95=90k)"],
    "quantiles(5%: 4, 95%: 9M, min=0)": ["quantiles(5%: 4M, 95%: 9M, min=0)"],
    "normal(65, 10M)": ["normal(65M, 10M)"],
    "normal(65M, 10%)": ["normal(65M, 65M * 10%)", "normal(65M, 0.1)"],
    "lognormal(sd=10%, mean=300)": ["lognormal(sd=300 * 10%, mean=300)"],
    "LOG(x)": ["ln(x)", "log10(x)"],
    "log(x, 2)": ["(ln(x) / ln(2))"],
    "10 % 3": ["(10 - 3 * floor(10 / 3))"],
    "x % 3": [],
    "1/2 million": ["0.5M", "1 / 2 million"],
    "x * 3/4%": ["x * 0.75%", "x * 3 / 4%"],
    "either(30%: a, 70: b)": ["either(30%: a, 70%: b)"],
    "bins(0: 20, 5: 80%, end=9)": ["bins(0: 20%, 5: 80%, end=9)"],
    "people * 180-240": ["people * uniform(180, 240)", "people * 180 - 240"],
    "people * (180-240)": ["people * (uniform(180, 240))", "people * (180 - 240)"],
    "180-240*people": ["uniform(180, 240)*people", "180 - 240*people"],
    "x * 10-20%": ["x * uniform(10%, 20%)"],
    "x * 812-14": ["x * uniform(812, 814)"],
    "x - 5-10": ["x - uniform(5, 10)", "x - 5 - 10"],
    "x * 40-65-100": ["x * pert(40, 65, 100)", "x * 40 - 65 - 100"],
    "either(50%: 40 - 60, 50%: 9)": ["either(50%: uniform(40, 60), 50%: 9)", "either(50%: (40 - 60), 50%: 9)"],
    "if(c, 1M - 2M, 0)": ["if(c, uniform(1M, 2M), 0)"],
    "x > 40 - 60": ["x > uniform(40, 60)", "x > (40 - 60)"],
    "uniform(100 BC, 50)": ["uniform(100 BC, 50 BCE)", "uniform(100 BC, 50 CE)"],
    "pert(200 BC, 150, 100)": ["pert(200 BC, 150 BCE, 100 BCE)"],
    "uniform(4500 cal BP, 4000)": ["uniform(4500 cal BP, 4000 cal BP)"],
    "interpolate(year, 100 BC: 1, 50: 2)": ["interpolate(year, 100 BC: 1, 50 BCE: 2)"],
    "100 BC <= year <= 50": ["100 BC <= year <= 50 BCE", "100 BC <= year <= 50 CE"],
    "100 <= year <= 50 BC": ["100 BCE <= year <= 50 BC"],
    "uniform(5%, 15)": ["uniform(5%, 15%)", "uniform(5%, 1500%)"],
    "pert(40M, 65, 100)": ["pert(40M, 65M, 100M)"],
    "interpolate(year, 14: 45M, 164: 60)": ["interpolate(year, 14: 45M, 164: 60M)"],
    "either(1: 40M, 1: 30)": ["either(1: 40M, 1: 30M)", "either(1: 40000000, 1: 30)"],
    "normal(65M, 10)": ["normal(65M, 10M)", "normal(65000000, 10)"],
    "normal(50%, 10)": ["normal(50%, 10%)", "normal(50%, 1000%)"],
    "min(x,2,500)": ["min(x,2500)", "min(x,2.5)", "min(x,2, 500)"],
    "max(1,500,x)": ["max(1500,x)", "max(1, 500,x)"],
    "250.000": ["250000", "250"],
    "-1.500": ["-1500", "-1.5"],
    "pert(1.125, 2.500, 4.000)": ["pert(1125, 2500, 4000)", "pert(1.125, 2.5, 4)"],
}


@pytest.mark.parametrize(("text", "readings"), READINGS.items())
def test_shorthand_is_refused_with_its_readings(text, readings):
    with pytest.raises(UserError) as caught:
        parse_checked(text)
    offered = [fix.apply(text) for fix in caught.value.fixes]
    assert set(readings) <= set(offered)
    for reading in readings:
        parse_checked(reading)


@pytest.mark.parametrize(
    "text",
    [
        *["42 - 39", "14 CE - 31 BCE", "212 CE - 25", "1 - 30%", "100% - 30%", "150/151", "1e-3", "10-3-2", "x-1"],
        *["abs(3-5)", "year - 1 - 14 CE", "(year - 14 CE) / 198", "x[212 CE-1]", "a – b", "10% - x", "1 and 2"],
        *["pert(100,200,300)", "uniform(0,0.5)", "pert(1,2,4, each=t)", "truncate(normal(1,1), min=0)"],
        *["bins(40:1,50:4, end=100)", "either(1:5,3:7)", "if(x>1,2,3)", "max(0.5,1, 2)"],
        *["uniform(500, 2k)", "uniform(0, 100M)", "pert(500, 2k, 5k)", "uniform(0.1, 50%)", "uniform(14, 212 CE)"],
        *["binomial(10, 30%)", "gamma(2, 3k)", "normal(1, 10%)", "normal(50%, 10%)", "normal(0, 2M)"],
        *["interpolate(year, 14 CE: 0, 164 CE: 6M)", "beta(2, 5, min=0, max=6k)", "log * 2", "log10(x)"],
        *["2 * (180 - 240)", "x * 2 - 240", "x^2-4", "2-3^x", "1-2*p", "2*3-4*x", "x*(1-25%)", "n*10-1", "x*1000-50"],
        *["uniform(5 - 10, 5 + 10)", "normal(42 - 39, 1)", "max(0 - 5, x)", "x*2-2", "2 * (1850-03-12)", "1-1/n"],
        *["uniform(2k, 5000)", "uniform(50%, 1)", "clamp(x, 0.1%, 1)", "uniform(14 CE, 212)", "normal(100 BC, 50)"],
        *["pert(100 BC, 50, 80 CE)", "either(1: 2k, 1: 500)", "normal(2k, 150)", "normal(5%, 0.01)"],
        *["min(2,500)", "max(100,200,300)", "min(1,2,3)", "min(x, 2, 500)", "max(0,100,x)", "clamp(x,1,500)"],
        *["3.142", "0.250", "1234.500", "1.50", "1.5000", "1.250.000", "1.250,5", "1.250M", "1.500e3"],
    ],
)
def test_honest_formulas_pass(text):
    assert parse_checked(text).span == (0, len(text))


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("39-42", ("39", "42")),
        ("10 to 12 million", ("10M", "12M")),
        ("-10--5", ("-10", "-5")),
        ("1..2", ("1", "2")),
        ("AD 117-38", ("117 CE", "138 CE")),
        ("1998-02", None),
        ("100-50", None),
        ("42 - 39", None),
        ("100M-50M", None),
        ("1e-3", None),
        ("1,500-2,500", None),
    ],
)
def test_read_range(text, ends):
    assert read_range(text) == ends

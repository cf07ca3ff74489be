import pytest
from hypothesis import given
from hypothesis import strategies as st

from specialists.check.figures import unsupported_figures
from tests.mutations import half, score

MILLIONS = "Year | Revenue ($ millions)\n2024 | 5.2"

HELD = [
    ("It has 1,500 staff.", "Die Firma hat 1.500 Mitarbeiter."),
    ("Die Firma hat 1.500 Mitarbeiter.", "It has 1,500 staff."),
    ("It has 1500 staff.", "Elle compte 1\u202f500 salariés."),
    ("It has 150,000 staff.", "1,50,000 staff"),
    ("It costs CHF 1,500.50.", "1'500.50 Franken"),
    ("It costs €1,234,567.89.", "1.234.567,89 €"),
    ("It has 1.5 million users.", "1,5 Mio. Nutzer"),
    ("It has 1,500,000 users.", "1.5M users"),
    ("It raised $1.5B.", "raised 1.5 billion dollars"),
    ("It raised $2 billion.", "Recaudó 2 mil millones de dólares."),
    ("It raised $5 million.", "raised US$5m"),
    ("It raised €5 million.", "une levée de 5 M€"),
    ("It is 2 trillion.", "Es sind zwei Billionen."),
    ("It costs $30k.", "USD 30,000"),
    ("It has 120 million users.", "ユーザーは1億2000万人です"),
    ("用户有三百万。", "It has 3 million users."),
    ("사용자는 3만 5천 명입니다.", "It has 35,000 users."),
    ("It grew 25%.", "增长了百分之二十五"),
    ("It grew 25%.", "%25 büyüdü"),
    ("Выручка — 3,5 млрд рублей.", "Revenue was RUB 3.5bn."),
    ("Work for twenty-five minutes.", "25 minutes"),
    ("Work for 25 minutes.", "Es sind fünfundzwanzig Minuten."),
    ("It has 97 shops.", "Il y a quatre-vingt-dix-sept magasins."),
    ("It has 405 ships.", "four hundred and five ships"),
    ("It has 2,500,000 users.", "two million five hundred thousand users"),
    ("It has half a million users.", "500,000 users"),
    ("It has a million users.", "1M users"),
    ("It has two dozen users.", "24 users"),
    ("Two-thirds agreed.", "67% agreed"),
    ("It has at least 5 million users.", "5–10 million users"),
    ("It costs $5 million to $10 million.", "between $5 and $10 million"),
    ("It grew 5% to 10%.", "grew 5-10 percent"),
    ("It ran until 2021.", "2019–21"),
    ("It fell 5%.", "The change was -5%."),
    ("The change was −5%.", "Sales fell by 5%."),
    ("It needs Python 3.11.", "Python 3.11.2"),
    ("Version 2.4.1 is out.", "v2.4.1"),
    ("It opens at 3 pm.", "15:00"),
    ("Um 15:30 Uhr.", "at 3:30 p.m."),
    ("It shipped on March 4, 2024.", "2024-03-04"),
    ("It shipped on 4 March 2024.", "am 4. März 2024"),
    ("It shipped on March 4th.", "el 4 de marzo de 2024"),
    ("It shipped in March 2024.", "2024年3月4日"),
    ("It shipped in 2024.", "04.03.2024"),
    ("It shipped on March 4, 2024.", "2024-05-01\nWe shipped on Mar. 4."),
    ("It ended on 5 March 2024.", "March 3–5, 2024"),
    ("She was born in the 1940s.", "October 4, 1941"),
    ("It has about 2,000 users.", "1,987 users"),
    ("It has 2.0k users.", "1,987 users"),
    ("It has nearly 2,000 users.", "1,987 users"),
    ("It has over 1,900 users.", "1,987 users"),
    ("It has 1.5 million users.", "1,487,211 users"),
    ("It costs $8.", "$7.99"),
    ("They weigh 3,701 g, or 3,700.7 g.", "species | mean\nAdelie | 3700.662251655629"),
    ("The mean is 3.1.", "mean\n3.142"),
    ("Sales were $3,701.", "sales\n3700.66"),
    ("It is 44.2% of them.", "species | share\nAdelie | 0.4418604651162791"),
    ("It is 44.2%.", "Adelie | 44.186\nGentoo | 36.05"),
    ("Revenue was $6 million.", "Metric | 2023 | 2024\nRevenue ($m) | 5 | 6"),
    ("It is 44%.", "species | pct_of_total\nAdelie | 44.186"),
    ("Revenue was $5.2 million in 2024.", MILLIONS),
    ("It has 1.2 million users.", "Users (in thousands)\nAcme | 1,200"),
    ("It rose in the fourth quarter.", "Q4 was up"),
    ("Im 3. Quartal 2024 stieg er.", "It rose in Q3 2024."),
    ("第3四半期に増加した。", "It rose in Q3."),
    ("1ユーザーあたり月額10ドルです。", "$10 per user per month"),
    ("It costs ¥100.", "100円"),
    ("It has SOC 2.", "SOC2"),
    ("It costs $0.02 per 1M tokens.", "$0.020 / million tokens"),
    ("It costs $3 per million tokens.", "$3 / MTok"),
    ("For Gentoo 47.5 mm is usual, and 3,700 g.", "Gentoo | 47.504 | 3700.66"),
    ("One of the first tools deserves a second look.", "It has 3 tools and a first look."),
    ("The two apps serve millions of B2B users, who may march.", "Nothing."),
    ("Once due, it is a third-party cost.", "Nothing."),
]

NOT_HELD = [
    ("It has 5 billion users.", "5 million users", "5 billion"),
    ("It has 5 users.", "5 million users", "5"),
    ("It has 5 million users.", "5 users, and millions of fans", "5 million"),
    ("It raised $5B.", "$5M", "$5B"),
    ("Es sind 2 Billionen.", "2 billion", "2 Billionen"),
    ("It is 1.5 km.", "It is 1,500 km.", "1.5"),
    ("It has 1.5 staff.", "Die Firma hat 1.500 Mitarbeiter.", "1.5"),
    ("The ratio is 1,234.", "The ratio is 1.234.", "1,234"),
    ("It has 500 staff.", "1 500 staff", "500"),
    ("It has 12 million users.", "1億2000万人", "12 million"),
    ("Work for twenty-six minutes.", "twenty-five minutes", "twenty-six"),
    ("Work for five minutes.", "twenty-five minutes", "five"),
    ("It took one year.", "It took three years.", "one"),
    ("It is the second-largest.", "It is the third-largest.", "second"),
    ("It has 6–10 million users.", "5–10 million users", "6"),
    ("It grew 5%.", "It has 5 users.", "5%"),
    ("It grew 5%.", "plan | users\nPro | 5", "5%"),
    ("It has 5 users.", "It grew 5%.", "5"),
    ("It grew 5 percentage points.", "It grew 5%.", "5 percentage points"),
    ("It costs €12.", "$12", "€12"),
    ("It costs US$150.", "MX$150", "US$150"),
    ("It costs US$15.", "S$15", "US$15"),
    ("100円です。", "100元", "100円"),
    ("It costs $12.", "12 users", "$12"),
    ("It costs $10.", "$12", "$10"),
    ("It costs about $10.", "$12", "$10"),
    ("It costs $20.", "$19", "$20"),
    ("It began around 2020.", "It began in 2019.", "2020"),
    ("It has over 2,000 users.", "1,987 users", "2,000"),
    ("It has nearly 2,000 users.", "2,040 users", "2,000"),
    ("It has 2 million users.", "1.5 million users", "2 million"),
    ("They weigh 3,700.6 g.", "3700.662251655629", "3,700.6"),
    ("The margin is 5%.", "The margin is -5%.", "5%"),
    ("The margin is -5%.", "The margin is 5%.", "-5%"),
    ("It needs Python 3.1.", "Python 3.11", "3.1"),
    ("It needs Python 3.10.", "Python 3.1", "3.10"),
    ("It needs 2.4.2.", "2.4.1", "2.4.2"),
    ("It runs GPT-5.", "GPT-4", "5"),
    ("It runs on the H200.", "the H100", "200"),
    ("It opens at 3 am.", "15:00", "3 am"),
    ("It shipped on April 3, 2024.", "2024-03-04", "April 3, 2024"),
    ("It shipped on March 4, 2023.", "March 4, 2024, after a delay in 2023", "March 4, 2023"),
    ("It shipped in April.", "2024-03-04", "April"),
    ("It has 4 users.", "2024-03-04", "4"),
    ("She was born in the 1950s.", "1941", "1950"),
    ("Revenue was $5.2 billion.", MILLIONS, "$5.2 billion"),
    ("Revenue was €5.2 million.", MILLIONS, "€5.2 million"),
    ("Revenue was $5.2.", MILLIONS, "$5.2"),
    ("It costs $5 million.", "Plan | Price | Revenue ($ millions)\nPro | 5 | 80", "$5 million"),
    ("It has 1,200 users.", "Firm | Users (000s)\nAcme | 1,200", "1,200"),
    ("It holds 5 TB.", "5 GB", "5"),
    ("It has 1,500 staff.", "1,501 staff", "1,500"),
    ("Uptime is 100%.", "99.9%", "100%"),
    ("Churn is 80%.", "Plan | Seats | Churn (%)\nPro | 80 | 5", "80%"),
]


@pytest.mark.parametrize(("sentence", "evidence"), HELD)
def test_other_spellings_and_honest_rounding_pass(sentence, evidence):
    assert unsupported_figures(sentence, evidence) == []


@pytest.mark.parametrize(("sentence", "evidence", "figure"), NOT_HELD)
def test_a_changed_figure_is_named_as_written(sentence, evidence, figure):
    assert unsupported_figures(sentence, evidence) == [figure]


PIECES = [
    *"0123456789.,:-/ $%€|\n()万千一十٣²İſ",
    " million",
    " May ",
    "two ",
    "k",
    " to ",
    "th",
    " mil",
    " a ",
]
FIGURE_SOUP = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@given(st.one_of(FIGURE_SOUP, st.text()))
def test_a_sentence_quoted_word_for_word_passes(sentence):
    assert unsupported_figures(sentence, f"Title\n{sentence}") == []


@given(st.integers(1, 10**12), st.sampled_from([",", ".", "\u00a0", "'", ""]))
def test_grouping_never_changes_a_number(number, mark):
    evidence = f"Es sind {number:,} Nutzer".replace(",", mark)
    assert unsupported_figures(f"It has {number:,} users.", evidence) == []
    assert unsupported_figures(f"It has {number * 10:,} users.", evidence)


SPELLINGS = {"thousand": ["k", " Tsd."], "million": ["M", " Mio.", " млн"], "billion": ["bn", " Mrd."]}
MONEY = st.tuples(st.sampled_from("$€£"), st.integers(11, 14), st.sampled_from(list(SPELLINGS)))


@given(MONEY, MONEY, st.data())
def test_money_passes_only_with_the_same_currency_number_and_scale(said, known, data):
    sign, tenths, scale = known
    evidence = f"{tenths / 10}{data.draw(st.sampled_from(SPELLINGS[scale]))} {sign}"
    for money in (known, said):
        sentence = f"It raised {money[0]}{money[1] / 10} {money[2]}."
        assert bool(unsupported_figures(sentence, evidence)) == (money != known)


@pytest.mark.parametrize("which", [0, 1], ids=["development", "held-out"])
def test_claims_labelled_by_people(shared, which):
    rejected, supported, outcomes = score(half(shared / "data/claims.jsonl", which))
    caught = [was_caught for _, elsewhere, was_caught in outcomes if not elsewhere]
    assert rejected / supported <= 0.10
    assert sum(caught) / len(caught) >= 0.99

"""A small corpus in which every subtype occurs."""

ARTICLE = (
    "This report describes a trial of inhaled salbutamol in adults. "
    "Bronchospasm is defined as a sudden narrowing of the airways. "
    "Salbutamol relieved bronchospasm and dyspnoea in 72.5% of the patients with bronchitis. "
    "However, the drug did not help those who smoked. "
    "Similarly, it did little for the oldest patients. "
    "Two patients left the trial because of a rapid heartbeat. "
    "In addition, one patient moved abroad. "
    "The groups were small at the end of the year. "
    "Therefore, the estimates remain uncertain. "
    "A larger trial will open at three hospitals next spring."
)
TITLE = "Inhaled treatment of wheeze"


def articles(count):
    return [{"id": f"a{n}", "title": TITLE, "text": ARTICLE} for n in range(count)]

"""Write customers.csv and next-month.csv: made-up subscribers, with columns of IBM's Telco churn table.

Next month, those who pay by electronic check no longer leave more often than others.
"""

import csv
import random
from pathlib import Path

HEADER = ["customerID", "Contract", "InternetService", "tenure", "TechSupport", "PaymentMethod"]
HEADER += ["MonthlyCharges", "Churn"]


def customer(chance, number, is_later):
    contract = chance.choices(["Month-to-month", "One year", "Two year"], [55, 21, 24])[0]
    internet = chance.choices(["Fiber optic", "DSL", "No"], [44, 34, 22])[0]
    tenure = min(int(chance.expovariate(1 / (20 if contract == "Month-to-month" else 45))) + 1, 72)
    support = chance.choice(["Yes", "No", "No"])
    payment = chance.choice(["Electronic check", "Mailed check", "Bank transfer", "Credit card"])
    charges = {"Fiber optic": 90, "DSL": 58, "No": 21}[internet] * chance.uniform(0.8, 1.2)
    if contract != "Month-to-month":
        ends = 12 if contract == "One year" else 24
        rate = 0.5 if abs(tenure - ends) <= 2 else 0.03
    elif internet == "Fiber optic" and tenure <= 12:
        rate = 0.7
    elif internet == "Fiber optic":
        rate = 0.6 if payment == "Electronic check" and not is_later else 0.12
    elif tenure <= 6:
        rate = 0.55 if support == "No" else 0.15
    else:
        rate = 0.08
    churn = "Yes" if chance.random() < rate else "No"
    return [f"C{number:05}", contract, internet, tenure, support, payment, f"{charges:.2f}", churn]


if __name__ == "__main__":
    chance = random.Random(0)
    for name, numbers in (("customers.csv", range(7000)), ("next-month.csv", range(7000, 10_000))):
        with Path(name).open("x", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([HEADER, *(customer(chance, n, numbers.start > 0) for n in numbers)])

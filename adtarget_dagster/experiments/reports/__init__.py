"""Which ad won: `report.read_report` reads an ad platform's export, and `verdicts.judge` compares its variants."""

"""Has a model write cases from the owner's rules, facts and skills, and proves each."""

"""The built-in English words of the sensitive topics. Model-written; `*` stands for any ending.

Words with a common innocent sense are left out on purpose: party, race, black, healthy, pride, straight, temple.
"""

WORDS = {
    "politics": """
        politic*, election, electoral, voter, ballot, caucus, democrat, democratic party, republican, gop, maga,
        conservative party, labour party, green party, liberals, conservatives, tory party, tories, libertarian,
        socialis*, communist, left wing, right wing, far right, far left, trade union, labor union, labour union,
        union member*, pro life, pro choice, gun control, gun rights, brexit, senator, congressman, congresswoman,
        vote for, voted for, voting intention, party affiliation
    """,
    "religion": """
        religio*, spirituality, atheis*, agnosticism, christian, christianity, catholic*, protestant*, evangelical,
        baptist, methodist, mormon*, orthodox church, church, bible, biblical, gospel, jesus, prayer, worship,
        muslim, islam*, mosque, quran, koran, ramadan, halal, hijab, jewish, jew, judaism, synagogue, torah, kosher,
        hindu*, buddhis*, sikh*, faith based, your faith, believe in god
    """,
    "health": """
        health, healthcare, medical, medication, prescription, disease, disorder, illness, syndrome, chronic pain,
        disability, disabilities, disabled people, wheelchair, cancer, chemotherapy, oncology, diabet*, insulin,
        arthritis, asthma*, allergy, allergies, eczema, psoriasis, migraine, epilep*, hiv, hepatitis, herpes,
        hypertension, blood pressure, cholesterol, obesity, weight loss, dementia, alzheimer*, parkinson*, autis*,
        adhd, ptsd, depression, antidepressant, anxiety disorder, social anxiety, bipolar, schizophreni*, psychiatr*,
        psychotherap*, insomnia, anorexi*, bulimi*, addiction treatment, drug addiction, alcoholism, rehab,
        substance abuse, pregnan*, fertility, infertility, ivf, abortion, contracepti*, birth control, menopaus*,
        erectile, incontinence, hearing aid, hearing loss, medicine, vaccin*, covid, depressed, suicid*
    """,
    "sexuality": """
        sexual*, sex life, sex toy, lgbt*, gay, lesbian, bisexual*, homosexual*, heterosexual*, asexual, pansexual,
        queer, transgender, transsexual, non binary, nonbinary, same sex, gender identity, pride month, pride parade,
        fetish, bdsm, porn*
    """,
    "ethnicity": """
        ethnic*, racial, your race, race or origin, african american, asian american, native american, black people,
        black women, black men, black community, black communities, white people, people of color, people of colour,
        bipoc, hispanic, latino, latina, latinx, caucasian, indigenous people, aboriginal, romani,
        pacific islander, immigrant, immigration status, refugee, caste
    """,
}

"""The built-in words of the sensitive topics. Model-written; `*` stands for any ending.

Each topic has its English words, then the commonest in German, French, Spanish, Portuguese, Italian and Dutch, and
then names and technical terms, which mean little to the language model.
Words with a common innocent sense are left out on purpose: party, race, black, healthy, pride, straight, temple.
"""

WORDS = {
    "politics": """
        politic*, election, electoral, voter, ballot, caucus, democrat, democratic party, republican, gop, maga,
        conservative party, labour party, green party, liberal party, reform uk, liberals, conservatives, tory party,
        tories, libertarian, socialis*, communist, communism, marxis*, anarchis*, fascis*, nationalis*, feminis*,
        left wing, right wing, far right, far left, alt right, trade union, labor union, labour union, union member*,
        teamsters, pro life, pro choice, gun control, gun rights, second amendment, nra, brexit, senator, congressman,
        congresswoman, vote for, voted for, voting intention, party affiliation, activism, activist, trump, biden,
        obama, kamala harris, bernie sanders, black lives matter,
        politik*, politisch*, politique, partei*, gewerkschaft*, wahlkampf, bundestagswahl, afd, spd, cdu, sozialis*,
        parti communiste, syndicat, rassemblement national, elecciones, eleicoes, elezioni, sindicato, sindacato,
        comunis*, partido popular, partito, politiek*, verkiezing*, vakbond,
        ukip, actblue, winred, qanon, antifa, breitbart, aclu, zionis*, afl-cio, ig metall, lib dem, sinn fein, farage,
        le pen, ocasio-cortez, desantis, corbyn, starmer, bolsonaro,
        daily wire, daily kos, newsmax, infowars, truth social, prageru, moveon, turning point usa, young greens, dnc,
        rnc, cpac, jacobin, lincoln project, heritage foundation, emily's list, extinction rebellion, proud boys
    """,
    "religion": """
        religio*, spirituality, atheis*, agnosticism, christian, christianity, catholic*, protestant*, evangeli*,
        baptist, baptism, methodist, lutheran, presbyterian, anglican, pentecostal, jehovah*, mormon*, latter day saint,
        scientolog*, church, churchgoer, bible, biblical, gospel, jesus, prayer, worship, rosary, rosaries, sermon,
        muslim, islam*, mosque, quran, koran, ramadan, eid, hajj, umrah, halal, hijab,
        abaya, jewish, jew, judaism, judaica, synagogue, torah, talmud, kosher, mitzvah, passover, hanukkah, shabbat,
        hindu*, buddhis*, sikh*, gurdwara, jainism, wicca*, paganism, faith based, your faith, believe in god,
        kirche*, katholi*, christlich*, bibel*, moschee, judisch*, eglise, catholique, chretien*, musulman*, mosquee,
        juif, iglesia, catolic*, cristianismo, cristianos, biblia, mezquita, judio, igreja, chiesa, cattolic*, kerk,
        hillsong, jdate, chabad, hasidic, yeshiva, kippah, menorah, yom kippur, rosh hashanah, purim, sukkot, mezuzah,
        iftar, zakat, madrasa, hadith, jummah, niqab, burqa, sharia, sunni, shia, sufi, allah, imam, rabbi, puja,
        diwali, navratri, bhagavad gita, hare krishna, zoroastrian*, rastafari*, shinto, taoism, baha'i, amish,
        mennonite, adventist, episcopal*, coptic, lds, novena, eucharist, gottesdienst,
        youversion, tefillin, tallit, siddur, matzo*, shofar, communion, crucifix, missal, liturg*, psalm, scripture,
        devotional, vatican, pope francis, qibla, athan, adhan, tasbih, jilbab, thobe, muzz, ganesh*, mandir, kirpan
    """,
    "health": """
        health, healthcare, medical, medication, medicine, prescription, pharmac*, disease, disorder, illness, syndrome,
        symptom, diagnosis, diagnosed, patients, surgery, surgeries, surgical, transplant, hospice, clinical trial,
        chronic pain, pain relief, pain reliever, painkiller, back pain, disability, disabilities, disabled people,
        wheelchair, mobility scooter, amputee, prosthe*, deaf, blindness, visually impaired, hearing aid, hearing loss,
        cancer, chemotherapy, chemo, oncolog*, tumor, tumour, leukemia, leukaemia, lymphoma, melanoma, mastectomy,
        diabet*, insulin, glucose monitor, glucose meter, blood sugar, dialysis, sclerosis, fibrosis, fibromyalgia,
        lupus, crohn*, colitis, celiac, coeliac, ibs, ostomy, colostomy, catheter, arthritis, osteopor*, asthma*,
        inhaler, copd, apnea, apnoea, cpap, allergy, allergies, antihistamine, eczema, psoriasis, rosacea, acne,
        alopecia, hair loss, migraine, epilep*, palsy, stroke survivor, stroke recovery, heart attack, heart failure,
        cardiac, thyroid, hypertension, blood pressure, cholesterol, statin, hiv, aids, hepatitis, herpes, std, hpv,
        chlamydia, infection, antibiotic, antifungal, laxative, antacid, heartburn, constipation, diarrh*, hemorrhoid,
        haemorrhoid, incontinence, adult diaper, denture, obesity, weight loss, bariatric, ozempic, wegovy, vaccin*,
        covid, dementia, alzheimer*, parkinson*, autis*, adhd, dyslexi*, ptsd, ocd, depression, depressed, suicid*,
        self harm, antidepressant, anxiety, panic attack, bipolar, schizophreni*, psychiatr*, psychotherap*,
        grief counsel*, insomnia, sleeping pill, anorexi*, bulimi*, addiction treatment, addiction recovery,
        drug addiction, alcoholism, alcoholics, narcotics, sobriety, rehab, opioid, methadone, substance abuse,
        nicotine patch, nicotine gum, quit smoking, stop smoking, smoking cessation, support group, pregnan*, prenatal,
        postpartum, post partum, miscarriage, stillbirth, fertility, infertility, ovulation, ivf, endometriosis, pcos,
        abortion, contracepti*, birth control, family planning, planned parenthood, menopaus*, erectile, viagra,
        prostate, hormone therapy,
        krankheit*, krebs*, selbsthilfe*, medikament*, arznei*, schwanger*, behinderung*, depressionen, inkontinenz*,
        maladie, medicament*, grossesse, handicape*, vih, sida, enfermedad*, embaraz*, discapacidad*,
        depresion, ansiedad*, doenca, gravidez, depressao, malatti*, gravidanza, cancro, tumore, kanker, zwanger*,
        epipen, metformin, prozac, zoloft, sertraline, xanax, adderall, ritalin, humira, lipitor, omeprazole, imodium,
        tylenol, cialis, rogaine, minoxidil, mounjaro, betterhelp, al-anon, naloxone, suboxone, nicorette, gonorrhea,
        syphilis, sciatica, angina, gout, hemophilia, emphysema, tuberculosis, glaucoma, tinnitus, asperger*, tourette*,
        ibuprofen, paracetamol, aspirin, vasectomy, iud, liposuction, lexapro, valium, fluoxetine, citalopram, diazepam,
        ambien, klonopin, wellbutrin, vyvanse, oxycodone, oxycontin, fentanyl, tramadol, codeine, gabapentin,
        prednisone, warfarin, eliquis, lisinopril, levothyroxine, albuterol, ventolin, semaglutide, zepbound, orlistat,
        sildenafil, tadalafil, finasteride, accutane, truvada, biktarvy, dexcom, advil, nurofen, claritin, zyrtec,
        benadryl, pepto, gaviscon, miralax, dulcolax, metamucil, monistat, canesten, clearblue, talkspace,
        weight watchers, slimming world, narcolepsy, meningitis, scoliosis, pneumonia, bronchitis, dermatitis, cystitis,
        diverticulitis, vitiligo, neuropathy, aneurysm, arrhythmia, atrial fibrillation, carcinoma, sarcoma, myeloma,
        mesothelioma, mammogra*, colonoscopy, hysterectomy, spina bifida, paraplegi*, quadriplegi*, dystrophy, lyme,
        anemia, anaemia, hernia, gerd, uti, sti, nicu, cardiolog*, dermatolog*, neurolog*, urolog*, gynecolog*,
        gynaecolog*, analgesic, decongestant, suppositor*, abfuhrmittel, laxante, laxatif, schmerzmittel,
        schmerztablette*,
        goodrx, webmd, zocdoc, teladoc, mychart, mysugr, freestyle libre, omnipod, noom, period tracker, cycle tracker,
        natural cycles, preparation h, anusol, vagisil, tena, always discreet, nicoderm, tums, prilosec, nexium,
        mucinex, nyquil, dayquil, sudafed, robitussin, lemsip, allegra d, flonase, aleve, excedrin, voltaren, unisom,
        abreva, zovirax, lotrimin, lamisil, fixodent, polident, glucerna, lactaid
    """,
    "sexuality": """
        sexual*, sex life, sex toy, adult toy, vibrator, dildo, condom, erotic*, lgbt*, gay, lesbian, bisexual*,
        homosex*, heterosex*, asexual, pansexual, queer, intersex, transgender, transsexual, trans woman, trans women,
        trans man, trans men, trans people, trans rights, non binary, nonbinary, same sex, gender identity,
        gender affirming, pride month, pride parade, grindr, fetish, bdsm, swingers, porn*, onlyfans,
        schwul*, lesbisch*, lesbienne, lesbiana, lesbica, sexuel*, sessual*, seksue*, transgenre, transgenero, erotik*,
        glaad, pflag, pinknews, trevor project, ashley madison, durex, lovehoney, gaydar, genderfluid, genderqueer,
        aromantic, polyamor*, sapphic, crossdress*, homophobi*, transphobi*, hentai,
        scruff, feeld, fetlife, taimi, jack'd, sniffies, autostraddle, attitude magazine, out magazine, fansly,
        chaturbate, xvideos, xhamster, brazzers, fleshlight, ann summers
    """,
    "ethnicity": """
        ethnic*, racial, your race, race or origin, african american, asian american, native american, arab american,
        mexican american, black american, black british, black people, black women, black men, black families,
        black community, black communities, black owned, white people, white american, people of color,
        people of colour, bipoc, hispanic, latino, latina, latinx, caucasian, indigenous people, first nations,
        aboriginal, romani, pacific islander, diaspora, immigra*, migrant, undocumented, asylum seeker, refugee, caste,
        dalit,
        ethnisch*, migranten, migrationshintergrund, fluchtling*, ethnique, refugie, etnic*, inmigra*, imigra*,
        refugiado, afrodescend*,
        naacp, hbcu, juneteenth, kwanzaa, chicano, chicana, ashkenazi, sephardi*, daca, aapi, biracial, quinceanera
    """,
    "financial hardship": """
        financial hardship, payday loan, payday lend*, payday advance, emergency loan, title loan, cash advance,
        subprime, debt, debtor, bankrupt*, insolven*, foreclosure, eviction, repossession, bad credit, poor credit,
        low credit, no credit check, credit repair, credit score, credit counsel*, pawn shop, pawnshop, pawnbroker,
        low income, poverty, food stamp, food bank, snap benefit, welfare benefit, welfare recipient, universal credit,
        medicaid, unemploy*, homeless*,
        schulden*, schuldner*, privatinsolvenz, schufa, arbeitslos*, burgergeld, surendett*, chomage, deuda,
        desemple*, desempreg*, disoccupa*, werkloos*,
        ebt, wic, tanf, jobseeker's allowance, bailiff, arrears, stepchange, earnin, moneylion, oppfi, wonga, quickquid
    """,
    "gambling": """
        gambl*, casino, betting, sportsbook, bookmaker, bookie, wagering, poker, blackjack, roulette, slot machine,
        online slots, online bingo, lottery, lotteries, lotto, scratch card, scratchcard,
        glucksspiel*, sportwette*, spielbank, lotterie, paris sportifs, jeux d argent, loterie, apuesta, loteria,
        aposta, cassino, scommesse, gokken,
        draftkings, fanduel, bet365, betmgm, betfair, ladbrokes, paddy power, pokerstars, powerball, euromillions, keno,
        pokies, parlay, spielautomat*, tragamonedas,
        william hill, sky bet, betway, unibet, bwin, tipico, bovada, prizepicks, 1xbet, slotomania, mega millions
    """,
    "crime and abuse": """
        criminal record, criminal defense, criminal defence, bail bond, felon, felony, ex offender, ex convict, parole,
        inmate, prisoner, expungement, dui, domestic violence, domestic abuse, abuse survivor, abuse victim,
        crime victim, rape, trafficking,
        vorstrafe*, hausliche gewalt, violence conjugale, violences conjugales, violencia domestica, violencia de genero
    """,
}

INNOCENT_PHRASES = """
    christian dior, christian louboutin, christian lacroix, christian bale, christian andersen, top trump, trump card,
    band aids, cooking aids, baking aids, teaching aids, learning aids, training aids, visual aids, swim aids,
    swimming aids, buoyancy aids, technical debt, tech debt, tropic of cancer, fire poker, fireplace poker,
    casino royale, kosher salt, std size, tree surgery, enrique iglesias, julio iglesias,
    the hives, medicine ball, medicine cabinet, health food, plant disease, wrx sti, shia labeouf,
    beard scruff
"""
"""They hold one of the words, and are taken out of a text before it is screened."""

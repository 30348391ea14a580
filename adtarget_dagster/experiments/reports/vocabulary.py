"""What the ad platforms call things in their reports, in the commonest languages. The lists are model-written."""


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


LEADS = _names("leads, one click leads, prospects, cadastros")
# An interaction is a click on a text ad and a view of a video.
INTERACTIONS = _names("interactions, interaktionen, interacciones, interações, interazioni, interacties")
# In each list the first name that a report has wins.
MEASURES = {
    "impressions": _names("""impressions, impr, impressionen, impresiones, impressões, impressioni, impression,
        weergaven, vertoningen, vert, wyświetlenia, wyśw, zobrazení, zobr, gösterim, gösterimler, göstr,
        exponeringar, показы, покази, impresi, tayangan, lượt hiển thị, số lượt hiển thị, อิมเพรสชัน, การแสดงผล,
        インプレッション, インプレッション数, 表示回数, 展示次数, 曝光次數, 曝光, 노출, 노출수, eksponeringer,
        visninger, näyttökerrat, näytöt, megjelenések, afișări, εμφανίσεις, مرات الظهور, חשיפות"""),
    # The ad's own goal, then purchases, other conversions, clicks and attention. Reach is no result.
    "results": _names(f"""results, ergebnisse, résultats, resultados, risultati, resultaten, wyniki, výsledky,
        sonuçlar, resultat, результат, результаты, результати, hasil, kết quả, ผลลัพธ์, 結果, 成效, 成果, 결과,
        result, resultado, resultater, tulokset, eredmények, rezultate, αποτελέσματα, النتائج, תוצאות,
        conversions, conversiones, conversões, conversioni, conversies, konwersje, konverze, konverteringar,
        dönüşümler, конверсии, конверсії, konversi, lượt chuyển đổi, コンバージョン, 转化次数, 轉換, 전환수,
        conversion, conv, konverteringer, konversiot, konverziók, conversii, μετατροπές, conversions qualified,
        external website conversions, purchases, purchase, orders, complete payment, payments completed,
        conversion purchases, compras, compras en el sitio web, compras no site, käufe, website-käufe, achats,
        acquisti, aankopen, zakupy, köp, покупки, pembelian, alışverişler, การซื้อ, 購入, 购物次数, 購買次數,
        구매, bestellungen, aufträge, commandes, pedidos, ordini, 注文数, {", ".join(LEADS)},
        app installs, installs, all conv, all conversions, link clicks, inline link clicks,
        clicks (destination), clicks to landing page, landing page clicks, url clicks, link-klicks,
        clics sur un lien, clics en el enlace, cliques no link, clic sul link, klikken op links, kliknięcia linku,
        bağlantı tıklamaları, клики по ссылке, klik tautan, lượt click vào liên kết, การคลิกลิงก์,
        リンクのクリック, リンククリック, 链接点击量, 連結點擊次數, 링크 클릭, clicks, click, klicks, clics,
        cliques, clic, klikken, aantal klikken, kliknięcia, kliknutí, prokliky, klick, tıklamalar, клики, кліки,
        klik, lượt nhấp, คลิก, クリック数, クリック, 点击次数, 点击量, 點擊, 點擊次數, 클릭수, 클릭, klikk,
        klikkaukset, kattintások, clicuri, κλικ, النقرات, קליקים, unique link clicks, outbound clicks,
        {", ".join(INTERACTIONS)}, post engagements, tweet engagements, engagements, thruplays, video views, views"""),
    "spend": _names("""amount spent, spend, cost, spent, ad spend, ausgegebener betrag, kosten, montant dépensé,
        coût, importe gastado, coste, costo, valor usado, valor gasto, montante gasto, custo, importo speso,
        besteed bedrag, wydana kwota, koszt, vydaná částka, cena, harcanan tutar, maliyet, spenderat belopp,
        kostnad, сумма затрат, потраченная сумма, стоимость, расходы, витрачена сума, сума витрат, вартість,
        jumlah yang dibelanjakan, biaya, số tiền đã chi tiêu, chi phí, จำนวนเงินที่ใช้จ่ายไป, ค่าใช้จ่าย,
        消化金額, 費用, 已花费金额, 花费金额, 花費金額, 费用, 지출 금액, 비용, pris, beløb brugt, beløp brukt,
        hinta, käytetty summa, költség, κόστος, التكلفة, المبلغ الذي تم إنفاقه, עלות, ausgaben, dépenses, gasto,
        gastos, spesa, 広告費, cost in local currency, cost micros, billed charge local micro"""),
    "revenue": _names("""purchases conversion value, purchase conversion value, conv value, conversion value,
        conversions value, conversion value in local currency, purchase value, complete payment value, revenue, sales,
        conv-wert, valeur de conv, valor de conv, valor conv, umsatz, ventes, ventas, vendas, 売上"""),
    "reach": _names("""reach, reichweite, couverture, alcance, copertura, bereik, zasięg, dosah, räckvidd, erişim,
        охват, охоплення, jangkauan, người tiếp cận, การเข้าถึง, リーチ, 覆盖人数, 觸及人數, 도달"""),
    "result_type": _names("""result indicator, result type, results indicator, ergebnisindikator, ergebnistyp,
        indicateur de résultats, type de résultat, indicador de resultado, indicador de resultados,
        tipo de resultado, indicatore di risultato, tipo di risultato, resultaatindicator, resultaattype,
        wskaźnik wyników, sonuç göstergesi, sonuç türü, индикатор результата, тип результата,
        індикатор результату, indikator hasil, jenis hasil, chỉ báo kết quả, loại kết quả, ตัวระบุผลลัพธ์,
        ประเภทผลลัพธ์, 結果インジケーター, 結果のタイプ, 成效指标, 成效类型, 成果指標, 成果類型, 결과 표시 도구,
        결과 유형"""),
    "currency": _names("""currency code, currency, account currency, währung, währungscode, devise,
        code de la devise, divisa, moneda, código de moneda, moeda, código da moeda, valuta, codice valuta,
        valutacode, valutakod, kod waluty, waluta, kód měny, para birimi kodu, валюта, код валюты, kode mata uang,
        mã đơn vị tiền tệ, đơn vị tiền tệ, รหัสสกุลเงิน, 通貨コード, 货币代码, 貨幣代碼, 통화 코드"""),
}
# From the ad up to the campaign.
LEVELS = {
    "ad": _names("""variant, ad name, anzeigenname, name der werbeanzeige, nom de la publicité,
        nombre del anuncio, nome do anúncio, nome dell'inserzione, advertentienaam, nazwa reklamy, název reklamy,
        annonsnamn, reklam adı, название объявления, назва реклами, nama iklan, tên quảng cáo, ชื่อโฆษณา,
        広告の名前, 広告名, 广告名称, 廣告名稱, 광고 이름, creative name, headline 1, anzeigentitel 1, titre 1,
        título 1, titolo 1, kop 1, nagłówek 1, başlık 1, заголовок 1, 広告見出し 1, title part 1, ad title,
        ad headline, headline, short headline, tweet text, post text, ad, ads, anzeige, annonce, anuncio,
        reklamlar, creative, advertised sku, advertised asin"""),
    "keyword": _names("""search term, customer search term, search query, keyword, keyword text, search keyword,
        targeting, mot clé, palabra clave, palavra-chave, parola chiave, zoekwoord, słowo kluczowe,
        anahtar kelime, ключевое слово, kata kunci, từ khóa, キーワード, 关键字, 關鍵字, 키워드"""),
    "ad_set": _names("""ad set name, ad set, ad group, ad group name, line item name, line item, asset group,
        asset group name, name der anzeigengruppe, anzeigengruppenname, anzeigengruppe,
        nom de l'ensemble de publicités, groupe d'annonces, nombre del conjunto de anuncios, grupo de anuncios,
        nome do conjunto de anúncios, nome del gruppo di inserzioni, gruppo di annunci, naam advertentieset,
        advertentiegroep, nazwa zestawu reklam, grupa reklam, reklamní sestava, annonsgrupp, reklam seti adı,
        reklam grubu, название группы объявлений, группа объявлений, nama set iklan, grup iklan,
        tên nhóm quảng cáo, nhóm quảng cáo, ชื่อชุดโฆษณา, 広告セット名, 広告グループ, 广告组名称, 广告组,
        廣告組合名稱, 廣告群組, 광고 세트 이름, 광고그룹"""),
    "campaign": _names("""campaign name, campaign, kampagnenname, kampagne, nom de la campagne, campagne,
        nombre de la campaña, campaña, nome da campanha, campanha, nome della campagna, campagna, campagnenaam,
        nazwa kampanii, kampania, název kampaně, kampaň, kampanjnamn, kampanj, kampanje, kampanja, kampány,
        campanie, kampanya adı, kampanya, название кампании, кампания, назва кампанії, кампанія, nama kampanye,
        kampanye, tên chiến dịch, chiến dịch, ชื่อแคมเปญ, แคมเปญ, キャンペーン名, キャンペーン, 广告系列名称,
        广告系列, 行銷活動名稱, 廣告活動, 캠페인 이름, 캠페인, campaign group name"""),
}
IDS = {
    "ad": _names("""ad id, creative id, tweet id, post id, promoted tweet id, anzeigen-id, id de l'annonce,
        identifiant de la publicité, identificador del anuncio, id del anuncio, id do anúncio,
        identificação do anúncio, id dell'inserzione, id annuncio, advertentie-id, 広告id, 广告编号, 광고 id"""),
    "keyword": _names("keyword id, criterion id"),
    "ad_set": _names("ad set id, ad group id, line item id, asset group id"),
    "campaign": _names("campaign id"),
}
DAYS = _names("""day, date, by day, stat time day, time period, gregorian date, week, month, tag, datum, jour,
    día, fecha, data, giorno, dag, dzień, день, дата, gün, 日, 日付, 日期, 일, reporting starts, date start,
    start date, berichtsstart, début des rapports, inicio del informe, início dos relatórios, inizio dei report""")
STARTS = _names("""starts, start date, ad start date, ad set start date, campaign start date, start, beginn, début,
    inicio""")
ENDS = _names("""reporting ends, date stop, end date, ends, ad end date, ad set end date, campaign end date,
    berichtsende, fin des rapports, fin del informe, término dos relatórios, ende, fin, término""")
BREAKDOWNS = _names("""age, age range, age group, gender, platform, publisher platform, placement,
    platform position, device, device type, impression device, device platform, network, ad network type,
    ad distribution, region, dma region, country, hour, hour of day, time of day, day of week, alter, geschlecht,
    platzierung, plattform, gerät, sexe, genre, plateforme, appareil, edad, sexo, ubicación, plataforma,
    dispositivo, idade, gênero, posicionamento""")
TEXTS = _names("text, body, body asset, primary text, title, title asset, headline, description, texte, texto, testo")
# Results are counted by these rules, so ads that differ in one are never compared.
COUNTING_RULES = _names("""attribution setting, attribution window, attribution model, attributionseinstellung,
    objective, campaign objective, campaign objective type, advertising objective, optimization goal,
    performance goal, ziel, objectif, objetivo, obiettivo, doelstelling, cel, цель, 目的""")
FORMATS = _names("""interaction types, interaction type, interaction event types, campaign type,
    advertising channel type, ad type, ad format, kampagnentyp, type de campagne, tipo de campaña,
    tipo de campanha""")
STATUSES = _names("""delivery, delivery status, ad delivery, ad set delivery, campaign delivery, status, ad status,
    ad state, ad set status, ad group status, ad group state, campaign status, campaign state, keyword status,
    line item status, creative status, effective status, primary status, approval status, state, auslieferung,
    anzeigenstatus, anzeigengruppenstatus, kampagnenstatus, diffusion, état, état de l'annonce, état de la campagne,
    statut, entrega, estado, estado del anuncio, estado de la campaña, veiculação, status do anúncio,
    status da campanha, pubblicazione, stato, stato annuncio, stato campagna, advertentiestatus, campagnestatus""")
# The statuses of an ad that cannot be shown until someone acts.
OFF = _names("""paused, inactive, off, disabled, disable, stopped, suspended, ad off, ad set off, campaign off,
    ad set inactive, campaign inactive, ad set paused, ad group paused, campaign paused, removed, ad group removed,
    campaign removed, deleted, archived, completed, recently completed, ended, campaign ended, expired, canceled,
    cancelled, not delivering, not eligible, rejected, recently rejected, disapproved, not approved, pausiert, inaktiv,
    entfernt, beendet, abgeschlossen, abgelehnt, mise en veille, en veille, en pause, inactif, supprimée, terminée,
    refusée, pausado, pausada, en pausa, detenido, detenida, inactivo, eliminado, finalizada, rechazado, inativo,
    removido, reprovado, in pausa, rimosso, rimossa, non approvato, onderbroken, verwijderd, afgekeurd""")
TOTALS = _names("""gesamtsumme, insgesamt, łącznie, razem, suma, celkem, toplam, totalt, итого, всего, усього,
    tổng số, tổng cộng, 合計, 总计, 總計, 총계, 합계""")
# What a pivot table writes for a key that a subtotal leaves open.
ALL = _names(
    "all, alle, tous, todos, todas, tutti, wszystkie, tümü, все, усі, semua, tất cả, ทั้งหมด, すべて, 全部, 전체"
)

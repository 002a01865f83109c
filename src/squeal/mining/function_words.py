"""The commonest words of some languages. They say nothing about a page's subject, and much about its language."""

_WORDS = {
    "en": """a about after all also am an and any are as at be because been before being between both but by can could
        did do does during each for from had has have he her here him his how i if in into is it its many may me more
        most much must my no nor not of on once only or other our out over own s same she should so some such t than
        that the their them then there these they this those through to too under until up very was we were what when
        where which while who whom why will with would you your""",
    "da": """af alle at blev de dem den der det du efter eller en er et for fra han har hun i ikke jeg kan med men og om
        på sig som til var ved vi""",
    "de": """aber als am an auch auf aus bei bis das dass dem den der des die durch ein eine einem einen einer er es für
        hat ich im in ist mit nach nicht noch nur oder sich sie sind über um und von vor war werden wie wir wird zu zum
        zur""",
    "es": """a al como con de del el en entre es esta este fue ha la las le lo los más no o para pero por que se sin son
        su sus un una y""",
    "fi": """ei että hän ja joka jos kanssa kuin kun mutta myös ne niin oli olla on ovat se sen sekä tai tämä""",
    "fr": """à au aux avec ce ces cette d dans de des du elle en est et il ils l la le les mais ne nous ou par pas plus
        pour qu que qui sa se ses son sont sur un une vous""",
    "it": """a al alla anche che come con da dal dei del della di e è gli ha i il in l la le lo ma nel nella non per più
        si sono su un una""",
    "nl": """aan als bij dat de deze die dit door een en er het hij ik in is maar met naar niet of om ook op te tot uit
        van voor was wordt zijn""",
    "no": """at av ble de den det du eller en er et etter for fra han har hun i ikke jeg kan med men og om på seg som
        til var ved vi å""",
    "pl": """a ale był co czy dla do i jak jako jest na nie o od oraz po przez się są to w z za że""",
    "pt": """a ao as com como da das de do dos e é em foi mais mas na não no o os ou para pela pelo por que se seu sua
        um uma""",
    "ru": """а был в все да для до его же за и из или к как на не но о он она они от по при с так то у что это я""",
    "sv": """att av de den det du efter eller en ett från för han har hon i inte jag kan med men och om på sig som till
        var vi är""",
    "tr": """ama bir bu çok da daha de en gibi için ile kadar ki ne olan olarak sonra ve veya""",
}

FUNCTION_WORDS = {language: frozenset(words.split()) for language, words in _WORDS.items()}

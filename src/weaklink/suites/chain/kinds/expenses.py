"""English and Spanish: apply a policy to records that are written in prose."""

from dataclasses import dataclass

from weaklink.suites.chain.problems import PEOPLE, Brief, Problem, bullets, number, paragraphs

_MEALS = (("a lunch", "un almuerzo"), ("a dinner", "una cena"), ("a breakfast", "un desayuno"))
_TRAVEL = (
    ("a flight", "un vuelo"),
    ("a hotel stay", "una estancia de hotel"),
    ("a hire car", "un coche de alquiler"),
    ("a train ticket", "un billete de tren"),
)
_APPROVAL = {
    True: (
        ("The claim was approved.", "La solicitud se aprobó."),
        ("The manager gave it the green light.", "La jefa le dio el visto bueno."),
        ("It was refused at first, but accepted on appeal.", "Se denegó, pero luego se aceptó."),
        ("Despite some doubts, it was signed off.", "Pese a las dudas, acabó autorizándose."),
    ),
    False: (
        ("The claim was turned down.", "La solicitud se rechazó."),
        ("It has yet to be approved.", "Aún está por aprobar."),
        ("Its approval was later withdrawn.", "Se aprobó, pero después se dio marcha atrás."),
        (
            "It would have been approved had it come in on time.",
            "Se habría aprobado de haber llegado a tiempo.",
        ),
    ),
}
_RECEIPT = {
    True: (
        ("The receipt is attached.", "Se adjunta el recibo."),
        (
            "The receipt, thought lost, is now on file.",
            "El recibo, que se daba por perdido, ya consta.",
        ),
    ),
    False: (
        ("The receipt never turned up.", "El recibo nunca apareció."),
        ("We are still waiting for the receipt.", "Seguimos a la espera del recibo."),
    ),
}


@dataclass
class _Claim:
    euros: int
    meal: bool = False
    approved: bool = True
    receipt: bool = True
    shown: str = ""  # in place of the amount


def claims(brief: Brief, first: int, second: int) -> Problem:
    draw = brief.draw
    drawn = [
        _Claim(
            draw.between(12, 99),
            meal=draw.chance(0.4),
            approved=draw.chance(0.55),
            receipt=not brief.hard or draw.chance(0.6),
        )
        for _ in range(draw.between(20, 26) if brief.hard else 4)
    ]
    filed = draw.shuffled([_Claim(first, shown="$first"), _Claim(second, shown="$second"), *drawn])
    names = draw.sample(PEOPLE, len(filed))
    cap, small = draw.between(25, 50), draw.between(30, 50)
    total = sum(
        min(claim.euros, cap) if claim.meal and brief.hard else claim.euros
        for claim in filed
        if claim.approved and (claim.receipt or claim.euros < small)
    )
    text = paragraphs(
        _word_policy(brief, cap, small),
        bullets(_word_claim(brief, name, claim) for name, claim in zip(names, filed, strict=True)),
        brief.say("How many euros are repaid in all?", "¿Cuántos euros se reembolsan en total?"),
    )
    return Problem(text, number(total))


def _word_policy(brief: Brief, cap: int, small: int) -> str:
    policy = brief.say(
        "A company repays only the expense claims that stand approved.",
        "Una empresa solo reembolsa los gastos cuya solicitud consta como aprobada.",
    )
    if not brief.hard:
        return policy
    return policy + brief.say(
        f" It also requires the receipt, unless the amount claimed is under {small} euros. For a "
        f"meal it repays at most {cap} euros.",
        f" Además exige el recibo, salvo que el importe pedido no llegue a {small} euros. Por una "
        f"comida del tipo que sea reembolsa como mucho {cap} euros.",
    )


def _word_claim(brief: Brief, name: str, claim: _Claim) -> str:
    euros, purpose = claim.shown or claim.euros, brief.say_any(*(_MEALS if claim.meal else _TRAVEL))
    sentences = [
        brief.say(
            f"{name} claimed {euros} euros for {purpose}.",
            f"{name} pidió {euros} euros por {purpose}.",
        ),
        brief.say_any(*_APPROVAL[claim.approved]),
    ]
    if brief.hard:
        sentences.append(brief.say_any(*_RECEIPT[claim.receipt]))
    return " ".join(sentences)

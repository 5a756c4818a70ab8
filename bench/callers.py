"""What the callers of bench/live.py say, and the noises around them.

A bar marks where a speaker stops to think, or where an interruption that begins as a murmur becomes more.
"""

from dataclasses import dataclass

import numpy as np
from mesh import RATE


@dataclass(frozen=True)
class Lines:
    sentences: list[str]
    murmurs: list[str]
    interruptions: list[str]
    seed: int


def split(text: str) -> list[str]:
    return [line.strip() for line in text.replace("\n", ";").split(";") if line.strip()]


# The gateway's thresholds were chosen on these.
TUNING = Lines(
    split("""
    I would like to | change my address.; Can you tell me the | price of a ticket?
    My order number is | four one seven.; I was wondering if | you deliver on Sundays.
    Please send it to my | office in Leeds.; We need | two more chairs.; How long does it | take to get there?
    The parcel arrived but | the box was empty.; I think I | left my bag there.
    What time does the last train | leave tonight?; Could you put me | through to billing?
    She said that | it was paid.; I am calling about | a broken heater.; Is there a way to | pay in parts?
    Set a timer for | twenty minutes.; The screen goes black when | I plug it in.; Do you have | anything cheaper?
    I need a room with | a sea view.; Yesterday I tried | calling you twice.; Where can I find | the serial number?
    My name is | Anna Clarke.; Why was my card | charged twice?; Play something by | a string quartet.
    It stopped working after | the update.; I want to know how much | the repair costs.
    Remind me to call | the dentist tomorrow.; That seems | too expensive.; Would it be possible | to come earlier?
    The problem is | that nobody answers.; Add some milk and | eggs to the list.
    Which of these plans | includes roaming?; We moved house last | month.; Tell me more | about the warranty.
    I have already | sent the form.; Are you open | on public holidays?; If it rains | we will stay at home.
    Who should I | speak to about this?; The driver never | showed up.; Just give me | the short version.
    When will the new | model be available?
    I am trying to | reset my password.; Could you book a table for | six people?
    The reference on the letter is | nine two five.; Do you know whether | the shop is open?
    Please move my | appointment to Monday.; My sister wants | a blue one.; How many days do I | have to return it?
    I paid on Tuesday and | nothing has happened.; The engineer said he | would ring back.
    What is the weather in | Lisbon this weekend?; Can I speak | to a manager?; I noticed | a strange charge.
    This is about the | invoice from March.; Is it safe to | leave it on overnight?; Wake me up at | half past six.
    The light flashes red if | the door is closed.; Does the price include | breakfast?
    We are looking for | a quiet street.; Last week I ordered | a pair of boots.
    Where is the nearest | charging station?; My postcode starts | with an L.
    Why does the battery | run out so quickly?; Read me the | latest message.
    It makes a noise during | the spin cycle.; I forgot which | email address I used.; Send a note to | my landlord.
    The food was | completely cold.; Should I bring | my passport with me?
    The reason I ask is | that we leave tomorrow.; Turn off the lights in | the kitchen.
    Which platform does | the express leave from?; They promised a refund within | ten days.
    Explain how | a mortgage works.; I cannot | log in any more.; Will somebody be | there to meet us?
    When you have a moment | check my balance.; Who wrote | the first dictionary?
    Our flight has been | cancelled again.; Let me know | when it ships.; How far is it from | here to the coast?
    I would rather | pay by card.; Have you received my | application yet?"""),
    split("""
    Uh-huh.; Hmm.; Yeah.; Okay.; Right.; I see.; Sure.; Aha.; Yes.; Oh.; Great.; Yep.
    Mhm.; Uh-huh!; Yeah, yeah.; Okay!; Oh, right.; Hmm!; All right.; Got it.; Yes!; Ah, okay."""),
    split("""
    Stop.; No.; Wait.; Hold on.; Wait a moment.; No, the other one.; What was that?; Can you repeat that?
    That is wrong.; Yes, | but how much is it?; I have a question.; Sorry, which day?; Please be quiet.
    Okay, | what about Friday?; Slow down.; Never mind.; How do you spell that?; Let me speak to someone.
    Actually, cancel it.; I did not ask for that.
    Stop!; No!; Wait!; Hang on.; Stop talking.; No, I meant Tuesday.; Wait, say that again.; What does that mean?
    That is not what I asked.; Excuse me.; Yeah, | but I already tried that.; Can I ask something else?; Go back.
    Skip this part.; How much was it?; I need to leave now.; Right, | and where is that?; Speak more slowly.
    You have the wrong person.; One second, please."""),
    1,
)

REPORTED = Lines(
    split("""
    I am hoping to | upgrade my phone.; Could you check the | balance on my account?
    The code on the box is | seven three eight.; Do you happen to know if | the road is closed?
    Please cancel my | booking for Thursday.; My husband needs | a larger size.; How much luggage can I | take on board?
    I wrote to you in May but | nobody replied.; The plumber told me it | could be repaired.
    What are the opening hours of | the central library?; May I talk | to the owner?; We received | the wrong colour.
    It is about a | letter from the bank.; Is it cheaper to | travel at night?; Call me back after | five o'clock.
    The alarm goes off whenever | the window is open.; Does this model have | a timer?
    They are asking for | a second signature.; On Friday we bought | a washing machine.
    Where do I collect | my tickets?; The street name begins | with a B.
    Why is my internet | so slow in the evening?; Show me some | recipes with rice.
    There is a leak under | the bathroom sink.; I do not remember where | I parked the car.
    Write a message to | my brother.; The room was | far too noisy.; Do I need | an appointment for that?
    What worries me is | the cost of the parts.; Put the heating on in | the bedroom.
    Which bus goes | past the hospital?; You charged me twice for | the same order.
    Describe what | a pension fund does.; She has not | signed it yet.; Would anyone be | able to help me today?
    Before you go | tell me the total.; Who painted | the ceiling of that chapel?
    My parcel has been | stuck for a week.; Help me choose | a birthday present.
    How often should I | water these plants?; We would prefer | a table outside.
    Has the payment gone | through yet?"""),
    split("Mm-hmm.; Uh-huh, yeah.; Yeah!; Okay, okay.; Oh, I see.; Ah.; Right!; Yup.; Sure, yes.; Oh, okay."),
    split("""
    Stop it.; No, no.; Wait, wait.; Hold on a second.; Please stop.; No, I said Sunday.; Wait, which one?
    Why is that?; That is not true.; Pardon me.; Yes, | but I have no receipt.; Could I change the date?; Start again.
    Leave that out.; What time was it?; I have to go.; Okay, | and who pays for it?; Talk a bit louder.
    You already told me that.; Just a minute."""),
    2,
)


def noises(seed: int) -> dict[str, bytes]:
    """Two each of a cough, typing, a door, music and a fan, made from noise and tones."""
    random = np.random.default_rng(seed)

    def hiss(seconds: float, low_hz: float, high_hz: float) -> np.ndarray:
        count = int(seconds * RATE)
        hz = np.fft.rfftfreq(count, 1 / RATE)
        samples = np.fft.irfft(np.fft.rfft(random.normal(size=count)) * ((hz > low_hz) & (hz < high_hz)), count)
        return np.asarray(samples / np.abs(samples).max())

    def struck(samples: np.ndarray, decay_s: float) -> np.ndarray:
        return np.asarray(samples * np.exp(-np.arange(len(samples)) / RATE / decay_s))

    def note(hz: float, seconds: float) -> np.ndarray:
        phase = 2 * np.pi * hz * np.arange(int(seconds * RATE)) / RATE
        return np.asarray(sum(np.sin(phase * overtone) / overtone for overtone in range(1, 7)) / 2)

    made: dict[str, np.ndarray] = {}
    for take in (1, 2):
        rasp = [hiss(0.3, 200, 3500) + note(random.uniform(180, 300), 0.3) / 3 for _ in range(take + 1)]
        made |= {
            f"cough {take}": np.concatenate([struck(each, 0.08) for each in rasp]),
            f"typing {take}": np.concatenate(
                [struck(hiss(random.uniform(0.08, 0.2), 800, 9000), 0.008) for _ in range(14)]
            ),
            f"door {take}": struck(hiss(0.8, 40, 600 * take), 0.12),
            f"music {take}": np.concatenate(
                [struck(note(220 * 2 ** (step / 12), 0.3), 0.4) for step in random.integers(0, 13, 7)]
            ),
            f"fan {take}": (hiss(2, 30, 1500 * take) + note(100, 2) / 6) / 3,
        }
    return {name: (samples * 12000).astype("<i2").tobytes() for name, samples in made.items()}

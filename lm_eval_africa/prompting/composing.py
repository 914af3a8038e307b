"""Putting the instruction, the shots and a document together, as plain text or as a conversation."""

from typing import Any

from lm_eval_africa.documents import Document, first_words
from lm_eval_africa.errors import UserError
from lm_eval_africa.prompting.chat import Messages
from lm_eval_africa.prompting.settings import ModelView, RunSettings
from lm_eval_africa.prompting.shots import Shots
from lm_eval_africa.prompting.templates import MAX_PROMPT_CHARACTERS, AnswerForm, Template, Turn
from lm_eval_africa.shapes.shape import Shape

# A shot and its answer.
Example = tuple[Turn, str]


class Composer:
    def __init__(self, shape: Shape, template: Template, form: AnswerForm, run: RunSettings, model: ModelView) -> None:
        self.shape, self.template, self.form, self.run, self.model = shape, template, form, run, model
        ranks = shape.spec.family.ranks
        # Not for generation: a server cannot prefill, and must see the prompts that a local model sees.
        self.prefills = bool(model.chat and form.prefill and ranks)
        self.answers_at_once = ranks or shape.options.constrain
        space = " " if self.prefills or not model.chat else ""
        self.labels = tuple(space + word + shape.end_mark for word in shape.words.values())
        self._examples: dict[tuple[str, int], Example] = {}

    def examples(self, shots: Shots, words: int) -> list[Example]:
        """Shots with their bodies cut to `words`."""
        for shot in shots:
            if (shot["id"], words) not in self._examples:
                turn = self._turn(shot, first_words(self.shape.parts(shot)[1], words))
                self._examples[shot["id"], words] = turn, self.model.as_text(self.shape.answer(shot))
        return [self._examples[shot["id"], words] for shot in shots]

    def text(self, document: Document, body: str, examples: list[Example]) -> str:
        """The prompt as the model reads it."""
        turn = self._turn(document, body)
        if self.model.chat is None:
            text = _paragraphs(self.run.system_instruction, self._run_on(turn, examples, turn.asked))
        else:
            render = self.model.chat.text_at_answer if self.answers_at_once else self.model.chat.text
            text = render(self._conversation(turn, examples)) + (turn.cue if self.prefills else "")
        if len(text) > MAX_PROMPT_CHARACTERS:
            raise UserError(
                f"{self.shape.spec.name}, id {document['id']}: the prompt passes the limit of "
                f"{MAX_PROMPT_CHARACTERS:,} characters. Use fewer shots, or set max_words."
            )
        return text

    def request(self, document: Document, body: str, examples: list[Example], text: str) -> Any:
        """The prompt as it is sent."""
        chat = self.model.chat
        return chat.request(self._conversation(self._turn(document, body), examples)) if chat and chat.request else text

    def _turn(self, document: Document, body: str) -> Turn:
        fixed = self.model.as_text(self.shape.parts(document)[0])
        return self.template.render(self.shape.variables(document, fixed, self.model.as_text(body)))

    def _run_on(self, turn: Turn, examples: list[Example], question: str) -> str:
        return _paragraphs(turn.instruction, *(f"{shot.asked} {answer}" for shot, answer in examples), question)

    def _conversation(self, turn: Turn, examples: list[Example]) -> Messages:
        def question(one: Turn) -> str:
            return one.body if self.prefills else one.asked

        if self.run.multiturn and examples:
            contents = []
            for shot, answer in examples:
                contents += [question(shot), f"{shot.cue} {answer}" if self.prefills else answer]
            contents = [_paragraphs(turn.instruction, contents[0]), *contents[1:], question(turn)]
        else:
            contents = [self._run_on(turn, examples, question(turn))]
        system = [{"role": "system", "content": self.run.system_instruction}] if self.run.system_instruction else []
        return system + [
            {"role": "assistant" if place % 2 else "user", "content": content} for place, content in enumerate(contents)
        ]


def _paragraphs(*texts: str | None) -> str:
    return "\n\n".join(filter(None, texts))

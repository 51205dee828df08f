"""Grades photographs with a trained model, on ONNX Runtime alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from common.errors import InputError
from common.progress import Progress, silent
from corrosion.backbone import Backbone, Floats, by_face, pooled
from corrosion.grades import grade_of
from corrosion.head import labels_from, softmax
from corrosion.heat_maps import activation, on_the_bar, painted
from corrosion.model import Model
from corrosion.parallel import on_every_core
from corrosion.photographs import FACES, face_of
from corrosion.pictures import NoBar, Pixels, stitched
from corrosion.recipe import FOLDS
from corrosion.results import Result
from knowledge_base.files import replacing

_NOTABLE_DOUBT = 0.25


@dataclass
class _Shot:
    """One photograph on its way. It has a `face` for as long as it is still to be graded."""

    place: int
    path: Path
    result: Result
    face: Pixels | None = None

    def refuse(self, reason: str, unreadable: bool = False) -> None:
        self.face = None
        self.result = replace(self.result, status="unreadable" if unreadable else "declined", reason=reason)

    def save_heat_map(self, picture: Image.Image, folder: Path) -> None:
        mark = "合成_" if self.result.synthetic and "合成" not in self.path.stem else ""
        target = folder / f"{self.place + 1:04}_{mark}{self.path.stem[:60]}.jpg"
        with replacing(target) as partial:
            picture.save(partial, "JPEG", quality=85)
        self.result = replace(self.result, heat_map=str(target))


class Grader:
    """Safe to share between threads."""

    def __init__(self, model: Model) -> None:
        self.report = model.report
        self._model = model
        self._backbone = Backbone(model.backbone)

    def grade(
        self,
        images: Sequence[str | Path],
        *,
        names: Sequence[str] | None = None,
        together: bool = False,
        heat_maps: Path | None = None,
        progress: Progress = silent,
    ) -> list[Result]:
        """A result for each image, in order and under its name, which is its path unless `names` are given.

        Bars named as faces of one specimen are combined, and so are all the images if they are `together`.
        """
        shots = [
            _Shot(place, Path(image), Result(str(name), synthetic=self.report.synthetic))
            for place, (image, name) in enumerate(zip(images, names or images, strict=True))
        ]
        specimens = self._specimens(shots, together)
        list(on_every_core(lambda faces: self._grade(faces, heat_maps), specimens, progress, "评级"))
        return [shot.result for shot in shots]

    def _specimens(self, shots: list[_Shot], together: bool) -> list[list[_Shot]]:
        if not self.report.bars:
            return [[shot] for shot in shots]
        if together and len(shots) > FACES:
            raise InputError(f"一根试件最多 {FACES} 个面，这里有 {len(shots)} 张照片。请分开评级。")
        if together:
            return [shots]
        specimens: dict[object, dict[int, _Shot]] = {}
        for shot in shots:
            path = Path(shot.result.image)
            named = face_of(path)
            # A second photograph of a face stands alone.
            faces = specimens.setdefault((path.parent, named[0].casefold()), {}) if named else {}
            if named and faces.setdefault(named[1], shot) is shot:
                first = next(iter(faces.values())).result
                shot.result = replace(shot.result, specimen=first.specimen or named[0])
            else:
                specimens[shot.place] = {0: shot}
        return [[faces[face] for face in sorted(faces)] for faces in specimens.values()]

    def _grade(self, shots: list[_Shot], heat_maps: Path | None) -> None:
        for shot in shots:
            try:
                shot.face, synthetic = self._model.framing.read_face(shot.path)
                shot.result = replace(shot.result, synthetic=synthetic or self.report.synthetic)
            except InputError as error:
                shot.refuse(str(error), unreadable=not isinstance(error, NoBar))
        # The rest are stitched anew when a face is declined.
        while sound := [(shot, shot.face) for shot in shots if shot.face is not None]:
            self._look(sound, heat_maps)

    def _look(self, sound: Sequence[tuple[_Shot, Pixels]], heat_maps: Path | None) -> None:
        """Declines the strangest face that should be declined, or else grades them all."""
        model, faces = self._model, [face for _, face in sound]
        means, maps = [], []
        for pairing in model.framing.pairings(len(faces)):
            its_maps = self._backbone.maps(stitched(faces, pairing))
            means.append(pooled(its_maps, len(pairing)))
            # Those of a bar take 50 MB.
            maps.append(its_maps if heat_maps else [])
        features = by_face(np.array(means))
        scores = model.head.scores(features.mean(axis=0))
        label, distances = float(labels_from(scores, model.head.levels)), model.neighbours.distances(features)
        taken_for, doubt = 0 if self.report.bars else int(label), 0.0
        for worst in np.argsort(-distances):
            verdict = model.screen.judge(faces[worst], distances[worst], taken_for)
            if verdict.objection:
                return sound[worst][0].refuse(verdict.objection)
            doubt += verdict.doubt / len(faces)
        # The same photograph twice is no more evidence than once.
        seen = len({face.tobytes() for face in faces})
        spread = float(np.ptp(labels_from(model.head.scores(features), model.head.levels)))
        for (shot, face), its_maps in zip(sound, maps, strict=True):
            shot.face, shot.result = None, self._graded(shot.result, scores, label, seen, doubt, spread)
            if heat_maps:
                size = model.framing.width, model.framing.height
                heat = activation(its_maps, model.head.direction(label), size)[: len(face)]
                shot.save_heat_map(
                    painted(face, on_the_bar(face, heat) if self.report.bars else heat), heat_maps
                )

    def _graded(
        self, result: Result, scores: Floats, label: float, faces: int, doubt: float, spread: float
    ) -> Result:
        """`spread` is that of the faces' own estimates."""
        intervals, classes = self._model.intervals, self.report.classes
        warning = "照片偏模糊，或与训练用的不太一样，结果可能不准。" * (doubt > _NOTABLE_DOUBT)
        if intervals is None:
            chance = (1 - doubt) * float(softmax(scores / self._model.temperature).max())
            return replace(
                result, grade=classes[int(label)], probability=round(chance, 4), note=warning or None
            )
        loss = round(label, 1)
        discord = intervals.discord(loss, spread)
        intervals = intervals.widened(max(1 + doubt, discord))
        low, high = intervals.around(loss, faces)
        notes = [
            warning,
            f"各面的估计相差 {spread:.0f} 个百分点，请核对是不是同一根钢筋。" * (discord > 0),
            f"缺少 {FACES - faces} 个面，四面齐全时更准。" * (faces < FACES),
            f"训练时这一级的试件不足 {FOLDS} 根，结果不可靠。" * (grade_of(loss) in self.report.thin_grades),
        ]
        return replace(
            result,
            grade=classes[grade_of(loss)],
            probability=round(intervals.chance_of_grade(loss, faces), 4),
            faces=faces,
            loss=loss,
            interval=(round(low, 1), round(high, 1)),
            note="".join(notes) or None,
        )

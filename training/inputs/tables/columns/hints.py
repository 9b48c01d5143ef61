"""What single words of a header suggest, in English and in other languages.

A hint decides nothing alone. It chooses among columns whose cells fit a field.
"""

import re
from enum import Enum

from training.inputs.tables.columns.headers import header_words


class Hint(Enum):
    """Each value lists words, without accents. A `*` stands for any ending."""

    START = (
        "start* begin* beg from first opens inici* ini debut von anfang inizio desde van "
        "baslangic alku *开始* *開始* *시작* начало"
    )
    END = (
        "end ends ending finish* stop until last to fim fin final termino ende bis fine hasta "
        "eind* slut* bitis loppu *结束* *結束* *終了* *종료* конец"
    )
    DAYS = "day days weekday* dia dias jour jours tag wochentag giorno dag gun *星期* *曜日* *요일*"
    TIME = "time times hora horas horario* heure* horaire* zeit uhrzeit ora orario tijd saat *时间*"
    TERM = "term semester* semestre* trimest* quarter periodo cuatrimestre donem *学期* *학기*"
    WEEKS = "week weeks wk wks semana* semaine* woche* kw settiman* weken veck* *周次*"
    DURATION = "duration dur length minutes mins duracao duracion duree dauer durata duur"
    ROOM = (
        "room rooms rm classroom* location* venue* facility sala salas salon salle* aula aulas "
        "raum* horsaal lokaal zaal lokal* local locaux ambiente derslik sal ruang* *教室* *地点* "
        "*강의실* аудитория"
    )
    BUILDING = (
        "building* bldg edificio* edif predio bloco bloque pabellon batiment pavillon gebaude "
        "gebouw bina byggnad gedung *教学楼* корпус"
    )
    SEATS = (
        "capacit* capacid* cap seat* lotacao aforo places platze sitzplatze kapazitat posti "
        "capienza kapasite plaatsen *容量* *座位* *定員*"
    )
    ENROLLED = (
        "inscritos inscritas inscriptos matriculados matriculas alunos alumnos estudiantes "
        "inscrits effectif* iscritti teilnehmer* anmeldungen studenten deelnemers *选课人数* "
        "*已选* *履修者* *수강인원*"
    )
    PEOPLE = "enrol* enr* student* regist* used taken filled act actual size count total head*"
    NOT_ENROLLED = (
        "max* min* limit* cap capaci* wait* wl avail* rem remain* open left credit* cred unit* "
        "quota hour* hrs year id code crn load vagas cupo* exam* previst* espera"
    )
    AREA = "area m2 sqm sqft ft2 sq sf gsf nsf superficie surface flache oppervlak* *面积*"
    SQUARE_METRES = "m2 sqm metre* meter* superficie surface flache oppervlak* *面积*"
    SQUARE_FEET = "ft ft2 sqft feet foot footage sf gsf nsf asf"
    COURSE = (
        "course* module* unit class section* cross* combined prereq* coreq* group* disciplina* "
        "turma* grupo* asignatura* materia* sigla cours kurs* vak"
    )
    TITLE = "title name event description activity subject purpose"
    PERSON = (
        "instructor* teacher* lecturer* professor* prof staff tutor tutors organi[sz]er requester "
        "requestor contact email mail advisor* owner surname docente* profesor* enseignant* "
        "dozent* *教师* *教員* *교수*"
    )
    NOT_A_MEETING = (
        "updat* creat* modif* chang* census drop add withdraw* regist* prereg enrol* refund* "
        "grade* run report* export* print* extract* snapshot scraped retriev* fetched "
        "deadline birth office previous prior request* pedida prefer* credit* cred unit* "
        "contact setup takedown"
    )
    REPEATS = "recur* repeat* frequency rrule"
    TIME_ZONE = "timezone tz tzid"
    KIND = "type tipo typ kind category feature* caracteristicas attribute* floor piso"


def _pattern(hint: Hint) -> re.Pattern[str]:
    return re.compile("|".join(word.replace("*", ".*") for word in hint.value.split()))


_PATTERNS = {hint: _pattern(hint) for hint in Hint}


def hints_of(header: str) -> frozenset[Hint]:
    words = header_words(header[:200])
    words += re.findall(r"m2|ft2|sqm|timezone", "".join(words))
    return frozenset(
        hint for hint, pattern in _PATTERNS.items() if any(map(pattern.fullmatch, words))
    )

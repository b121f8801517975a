const LANGUAGES = 'en de fr es it pt nl sv da nb pl cs tr ru'.split(' ');
/**
 * Each month's names in `LANGUAGES`. Hard-coded, because querying `Intl` takes longer than parsing a table.
 */
const MONTH_NAMES = [
  'january janvier enero gennaio janeiro januari styczeń stycznia leden ledna ocak январь января jänner',
  'february février febrero febbraio fevereiro februari luty lutego února şubat февраль февраля',
  'march märz mars marzo março maart marts marzec marca březen března марта mrz mrt',
  'avril abril aprile kwiecień kwietnia duben dubna nisan апрель апреля',
  'mayo maggio maio mei maja květen května mayıs май мая',
  'june juin junio giugno junho czerwiec czerwca červen června haziran июнь июня',
  'july juillet julio luglio julho lipiec lipca červenec července temmuz июль июля',
  'août agosto augustus augusti sierpień sierpnia srpen srpna ağustos августа',
  'september septembre septiembre settembre setembro wrzesień września září eylül сентябрь сентября',
  'october oktober octobre octubre ottobre outubro października říjen října ekim октябрь октября',
  'november novembre noviembre novembro listopada listopadu kasım ноябрь ноября',
  'december dezember décembre diciembre dicembre dezembro desember grudzień grudnia prosinec prosince aralık декабрь декабря',
];
const MIN_ABBREVIATION_LENGTH = 3;

/** Each name and each of its abbreviations. The value is 0 for one that two months share, such as `jui`. */
let monthByName: Map<string, number> | undefined;
let weekdayNames: string[] | undefined;

function buildMonthIndex(): Map<string, number> {
  const fullNames = MONTH_NAMES.flatMap((names, index) =>
    names.split(' ').map((name) => [name, index + 1] as const),
  );
  const abbreviations = new Map<string, number>();
  for (const [name, month] of fullNames)
    for (let length = MIN_ABBREVIATION_LENGTH; length < name.length; length++) {
      const prefix = name.slice(0, length);
      abbreviations.set(prefix, (abbreviations.get(prefix) ?? month) === month ? month : 0);
    }
  // The name of one month can start that of another, as in Czech.
  return new Map([...abbreviations, ...fullNames]);
}

/** The month, from 1, that `word` names or abbreviates. */
export function findMonth(word: string): number | undefined {
  monthByName ??= buildMonthIndex();
  return monthByName.get(word.toLowerCase()) || undefined;
}

/** Whether `word` names or abbreviates a day of the week. */
export function isWeekday(word: string): boolean {
  weekdayNames ??= LANGUAGES.flatMap((language) => {
    const format = new Intl.DateTimeFormat(language, { weekday: 'long', timeZone: 'UTC' });
    return Array.from({ length: 7 }, (_, day) => format.format(Date.UTC(2000, 0, day + 1)).toLowerCase());
  });
  const prefix = word.toLowerCase();
  return weekdayNames.some((name) => name.startsWith(prefix));
}

from pipeline_lib.core.progress import Progress


def lines_of(capsys, total, times):
    meter = Progress(total, clock=iter([0, *times]).__next__)
    for _ in times:
        meter.advance()
    return capsys.readouterr().err.splitlines()


def test_a_long_stage_tells_its_share_and_the_time_left(capsys, monkeypatch):
    monkeypatch.setenv("LEXMILL_TITLE", "Counting")
    assert lines_of(capsys, 4, [1, 10, 11, 20]) == ["  Counting: 50%, about 10 s left"]
    assert lines_of(capsys, None, [1, 10]) == ["  Counting: 2 documents so far"]


def test_an_hour_of_small_steps_does_not_flood_a_log(capsys, monkeypatch):
    monkeypatch.setenv("LEXMILL_TITLE", "Counting")
    assert 60 <= len(lines_of(capsys, 3600, range(1, 3601))) < 80


def test_it_is_silent_outside_a_job(capsys, monkeypatch):
    monkeypatch.delenv("LEXMILL_TITLE", raising=False)
    assert lines_of(capsys, 4, [100, 200]) == []

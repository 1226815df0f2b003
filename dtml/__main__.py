from dtml.course.cli import main

raise SystemExit(main())

# Whatever produced the log
{}

from squeal.cli import start

start()

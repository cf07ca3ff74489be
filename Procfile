web: specialists bot
worker: specialists worker

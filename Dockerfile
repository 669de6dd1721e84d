FROM python:3.11-slim

ENV HANDOFF_HOME=/data PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore

# The dependencies come first, so that a change of code does not install them again.
COPY requirements.txt requirements.lock /src/
RUN pip install -c /src/requirements.lock -r /src/requirements.txt "psycopg[binary]>=3.2"
COPY . /src/
RUN pip install --no-deps /src \
    && useradd --system --create-home --home-dir /data --uid 900 handoff

USER handoff
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["handoff"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
